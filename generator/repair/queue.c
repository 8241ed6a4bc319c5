/* Orders a command of an out-of-order queue after the earlier ones there (CL-1). */
#include "generator/repair/repair_internal.h"

#include "program/queues.h"

/* A command that came between a list and the command that it is for would take it. */
static size_t before_lists(const Program *program, size_t place, uint8_t queue) {
    for (size_t i = place; i-- > 0 && !action_is_block_mark(program->steps[i].action);) {
        const Step *step = &program->steps[i];
        if (step->timeline != queue)
            continue;
        if (!action_has(step->action, TRAIT_NO_COMMAND))
            break;
        if (actions[step->action].verb == VERB_WAIT && !action_has(step->action, TRAIT_BLOCKS))
            place = i;
    }
    return place;
}

static Action choose_wait(Random *random) {
    static const Action ways[] = {CL_WAIT_LIST, CL_WAIT_LIST,    CL_WAIT_LIST,
                                  CL_WAIT_LIST, CL_WAIT_BARRIER, CL_WAIT_HOST};
    return ways[random_below(random, sizeof ways / sizeof *ways)];
}

void repair_queue_before(Repairer *repairer, size_t place, uint8_t queue) {
    if (!queue_is_out_of_order(repairer->program, queue))
        return;
    size_t clear = before_lists(repairer->program, place, queue);
    Step marker = {CL_SIGNAL_MARKER, queue};
    if (random_one_in(&repairer->random, 2) ||
        !repairer_new_sync(repairer, SYNC_CL_EVENT, &marker.sync)) {
        repairer_add(repairer, clear, (Step){CL_BARRIER, queue});
        return;
    }
    repairer_add(repairer, place, (Step){CL_WAIT_LIST, queue, .sync = marker.sync});
    repairer_add(repairer, clear, marker);
}

void repair_queue(Repairer *repairer, size_t earliest) {
    const Violation *violation = &repairer->violation;
    Random *random = &repairer->random;
    uint8_t queue = violation->timeline;
    size_t clear = before_lists(repairer->program, violation->step, queue);
    bool by_event = violation->has_event && earliest == violation->anchor + 1 &&
                    !repairer->must_end && !random_one_in(random, 3);
    Step signal = {by_event ? CL_SIGNAL_EVENT : CL_SIGNAL_MARKER, queue};
    if (repairer->must_end || random_one_in(random, 4) ||
        !repairer_new_sync(repairer, SYNC_CL_EVENT, &signal.sync)) {
        repairer_add(repairer, clear,
                     (Step){random_one_in(random, 6) ? CL_FINISH : CL_BARRIER, queue});
        return;
    }
    repairer_add(repairer, violation->step,
                 (Step){choose_wait(random), queue, .sync = signal.sync});
    repairer_add(repairer, by_event || random_one_in(random, 2) ? earliest : clear, signal);
}
