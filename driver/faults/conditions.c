/* The sizes, formats and orders of steps that some faults need. */
#include "driver/faults/effects.h"

#include "program/breach.h"
#include "program/queues.h"
#include "program/setup.h"
#include "program/shader_inputs.h"
#include "program/surface.h"

enum { PAGE = 4096 };

static size_t size_of(const Injection *injection) {
    return region_size(injection->plan->program, injection->step->target);
}

bool size_is_odd(const Injection *injection) {
    return size_of(injection) % 2;
}

bool size_is_whole_pages(const Injection *injection) {
    return size_of(injection) % PAGE == 0;
}

bool size_is_past_64_kib(const Injection *injection) {
    return size_of(injection) > 64 << 10;
}

bool height_is_86_to_170(const Injection *injection) {
    return injection_target(injection)->height >= 86 && injection_target(injection)->height <= 170;
}

bool format_is_rg16ui(const Injection *injection) {
    return injection_target(injection)->format == format_named("rg16ui");
}

bool formats_differ(const Injection *injection) {
    const Program *program = injection->plan->program;
    return region_surface(program, injection->step->source).format !=
           region_surface(program, injection->step->target).format;
}

bool sizes_differ(const Injection *injection) {
    return step_scales(injection->step);
}

bool source_is_target(const Injection *injection) {
    return injection->step->source.object == injection->step->target.object;
}

bool target_is_upper_level(const Injection *injection) {
    return region_in_object(injection->plan->program, injection->step->target).level;
}

static bool subject_is_view(const Injection *injection, ViewKind kind) {
    const View *view = region_view(injection->plan->program, step_subject(injection->step));
    return view && view->kind == kind;
}

bool target_is_sub_buffer(const Injection *injection) {
    return subject_is_view(injection, VIEW_SUB_BUFFER);
}

bool passes_edge_of_image(const Injection *injection) {
    return breaches[injection->step->breach].class == BREACH_OF_BOUNDS;
}

bool passes_edge_of_buffer_image(const Injection *injection) {
    return passes_edge_of_image(injection) && subject_is_view(injection, VIEW_BUFFER_IMAGE);
}

bool target_is_sibling(const Injection *injection) {
    const Object *target = injection_target(injection);
    return target->egl_image &&
           !program_same_context(injection->plan->program, injection->step->timeline,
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

bool source_was_just_cleared(const Injection *injection) {
    const Step *last = write_before(injection->plan, injection->time, injection->step->timeline);
    return last && action_has(last->action, TRAIT_UNIFORM) &&
           region_overlaps(last->target, injection->step->source);
}

static bool writes_object(const Step *step, uint32_t object) {
    return action_writes(step->action) && step->target.object == object;
}

bool write_is_first(const Injection *injection) {
    for (uint32_t time = 0; time < injection->time; time++)
        if (writes_object(&injection->plan->operations[time].step, injection->step->target.object))
            return false;
    return object_has_setup(injection->plan->program, injection_target(injection), SETUP_UNWRITTEN);
}

bool source_was_written_while_bound(const Injection *injection) {
    const Step *draw = injection->step;
    bool was_written = false;
    for (uint32_t time = injection->time; time-- > 0;) {
        const Step *step = &injection->plan->operations[time].step;
        if (step->action == draw->action && step->timeline == draw->timeline)
            return was_written && step->source.object == draw->source.object;
        was_written |= writes_object(step, draw->source.object);
    }
    return false;
}

bool other_part_is_in_use(const Injection *injection) {
    return injection->plan->operations[injection->time].is_concurrent;
}

/* A map that was lost would give no pointer. */
bool other_sub_buffer_is_in_use(const Injection *injection) {
    return other_part_is_in_use(injection) && actions[injection->step->action].api == API_CL &&
           !action_has(injection->step->action, TRAIT_MAPS);
}

bool follows_second_acquire(const Injection *injection) {
    size_t count = 0;
    for (uint32_t time = 0; time < injection->time; time++) {
        const Step *step = &injection->plan->operations[time].step;
        count += actions[step->action].verb == VERB_ACQUIRE &&
                 step->target.object == injection->step->target.object;
    }
    return count >= 2;
}

/* A fence cannot be put back in its queue, so one that is signalled early is made of the waits for
 * it, which all return at once. */
bool fence_follows_draw(const Injection *injection) {
    for (uint32_t time = injection->time; time-- > 0;) {
        const Step *step = &injection->plan->operations[time].step;
        if (actions[step->action].verb != VERB_SIGNAL || step->sync != injection->step->sync)
            continue;
        const Step *last = write_before(injection->plan, time, step->timeline);
        return last && last->action == GL_DRAW;
    }
    return false;
}

bool call_is_joined(const Injection *injection) {
    return injection->plan->operations[injection->time].joined;
}

bool threads_overlap(const Injection *injection) {
    return injection->is_concurrent;
}

/* The timeline's last operation was issued by another thread. */
bool timeline_has_moved(const Injection *injection) {
    for (uint32_t time = injection->time; !injection->serial && time-- > 0;) {
        const Step *step = &injection->plan->operations[time].step;
        if (step->timeline == injection->step->timeline)
            return step->thread != injection->step->thread;
    }
    return false;
}

bool queue_is_any_order(const Injection *injection) {
    return queue_is_out_of_order(injection->plan->program, injection->step->timeline);
}

/* The step is on the legacy stream, and the last to conflict with it was on a blocking one (CU-1).
 */
bool legacy_follows_blocking(const Injection *injection) {
    const Program *program = injection->plan->program;
    uint8_t timeline = injection->step->timeline;
    for (uint32_t time = injection->time; time-- > 0;) {
        const Step *step = &injection->plan->operations[time].step;
        if (action_is_access(step->action) && step_conflicts(step, injection->step))
            return program->timelines[timeline].kind == QUEUE_LEGACY &&
                   queue_implicit_peers(program, timeline) >> step->timeline & 1U;
    }
    return false;
}
