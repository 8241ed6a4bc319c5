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

void mend_queue_before(Mender *mender, size_t place, uint8_t queue) {
    if (!queue_is_out_of_order(mender->program, queue))
        return;
    size_t clear = before_lists(mender->program, place, queue);
    Step marker = {CL_SIGNAL_MARKER, queue};
    if (random_one_in(&mender->random, 2) ||
        !mender_new_sync(mender, SYNC_CL_EVENT, &marker.sync)) {
        mender_add(mender, clear, (Step){CL_BARRIER, queue});
        return;
    }
    mender_add(mender, place, (Step){CL_WAIT_LIST, queue, .sync = marker.sync});
    mender_add(mender, clear, marker);
}

void mend_queue(Mender *mender, size_t earliest) {
    const Violation *violation = &mender->violation;
    Random *random = &mender->random;
    uint8_t queue = violation->timeline;
    size_t clear = before_lists(mender->program, violation->step, queue);
    bool by_event = violation->has_event && earliest == violation->anchor + 1 &&
                    !mender->must_end && !random_one_in(random, 3);
    Step signal = {by_event ? CL_SIGNAL_EVENT : CL_SIGNAL_MARKER, queue};
    if (mender->must_end || random_one_in(random, 4) ||
        !mender_new_sync(mender, SYNC_CL_EVENT, &signal.sync)) {
        mender_add(mender, clear, (Step){random_one_in(random, 6) ? CL_FINISH : CL_BARRIER, queue});
        return;
    }
    mender_add(mender, violation->step, (Step){choose_wait(random), queue, .sync = signal.sync});
    mender_add(mender, by_event || random_one_in(random, 2) ? earliest : clear, signal);
}
