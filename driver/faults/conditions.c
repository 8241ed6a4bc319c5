/* The sizes, formats and orders of steps that some faults need. */
#include "driver/faults/effects.h"

#include "program/queues.h"

enum { PAGE = 4096 };

static size_t size_of(const Strike *strike) {
    return region_size(strike->plan->program, strike->step->target);
}

bool size_is_odd(const Strike *strike) {
    return size_of(strike) % 2;
}

bool size_is_whole_pages(const Strike *strike) {
    return size_of(strike) % PAGE == 0;
}

bool size_is_past_64_kib(const Strike *strike) {
    return size_of(strike) > 64 << 10;
}

bool height_is_86_to_170(const Strike *strike) {
    return strike_target(strike)->height >= 86 && strike_target(strike)->height <= 170;
}

bool format_is_rg16ui(const Strike *strike) {
    return strike_target(strike)->format == format_named("rg16ui");
}

bool target_is_sibling(const Strike *strike) {
    const Object *target = strike_target(strike);
    return target->egl_image && !program_same_context(strike->plan->program, strike->step->timeline,
                                                      target->home[API_GL]);
}

/* The last write on a timeline before an operation, or NULL. */
static const Step *write_before(const Plan *plan, uint32_t time, uint8_t timeline) {
    while (time-- > 0) {
        const Step *step = &plan->operations[time].step;
        if (step->timeline == timeline && action_writes(step->action))
            return step;
    }
    return NULL;
}

bool source_was_just_cleared(const Strike *strike) {
    const Step *last = write_before(strike->plan, strike->time, strike->step->timeline);
    return last && action_has(last->action, TRAIT_UNIFORM) &&
           region_overlaps(last->target, strike->step->source);
}

bool follows_second_acquire(const Strike *strike) {
    size_t count = 0;
    for (uint32_t time = 0; time < strike->time; time++) {
        const Step *step = &strike->plan->operations[time].step;
        count += actions[step->action].verb == VERB_ACQUIRE &&
                 step->target.object == strike->step->target.object;
    }
    return count >= 2;
}

/* A fence cannot be put back in its queue, so one that is signalled early is made of the waits for
 * it, which all return at once. */
bool fence_follows_draw(const Strike *strike) {
    for (uint32_t time = strike->time; time-- > 0;) {
        const Step *step = &strike->plan->operations[time].step;
        if (actions[step->action].verb != VERB_SIGNAL || step->sync != strike->step->sync)
            continue;
        const Step *last = write_before(strike->plan, time, step->timeline);
        return last && last->action == GL_DRAW;
    }
    return false;
}

bool threads_overlap(const Strike *strike) {
    return strike->accompanied;
}

/* The timeline's last operation was issued by another thread. */
bool timeline_has_moved(const Strike *strike) {
    for (uint32_t time = strike->time; !strike->serial && time-- > 0;) {
        const Step *step = &strike->plan->operations[time].step;
        if (step->timeline == strike->step->timeline)
            return step->thread != strike->step->thread;
    }
    return false;
}

bool queue_is_any_order(const Strike *strike) {
    return queue_is_out_of_order(strike->plan->program, strike->step->timeline);
}

/* The step is on the legacy stream, and the last to conflict with it was on a blocking one (CU-1).
 */
bool legacy_follows_blocking(const Strike *strike) {
    const Program *program = strike->plan->program;
    uint8_t timeline = strike->step->timeline;
    for (uint32_t time = strike->time; time-- > 0;) {
        const Step *step = &strike->plan->operations[time].step;
        if (action_is_access(step->action) && step_conflicts(step, strike->step))
            return program->timelines[timeline].kind == QUEUE_LEGACY &&
                   queue_implicit_peers(program, timeline) >> step->timeline & 1U;
    }
    return false;
}
