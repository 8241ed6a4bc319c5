#include "oracle/race.h"

#include "base/memory.h"
#include "program/queues.h"

/* What cannot be complete while the first step is held back. */
typedef struct {
    uint32_t timelines;
    uint16_t syncs[RACE_HORIZON];
    size_t sync_count;
} Held;

/* Two integer kernels of one kind, in place on one region, give the same in either order. */
static bool commute(const Step *a, const Step *b) {
    return actions[a->action].verb == VERB_LAUNCH && actions[b->action].verb == VERB_LAUNCH &&
           a->kernel == b->kernel && a->element == b->element && a->number != NUMBER_FLOAT &&
           b->number != NUMBER_FLOAT && region_equal(a->source, a->target) &&
           region_equal(b->source, b->target) && region_equal(a->target, b->target);
}

unsigned race_hazards(const Step *earlier, const Step *later) {
    if (!step_conflicts(earlier, later) || commute(earlier, later))
        return 0;
    bool wrote = action_writes(earlier->action);
    bool writes = action_writes(later->action);
    unsigned hazards = 0;
    if (wrote && step_has_source(later) && region_overlaps(earlier->target, later->source))
        hazards |= 1U << HAZARD_READ_AFTER_WRITE;
    if (step_has_source(earlier) && writes && region_overlaps(earlier->source, later->target))
        hazards |= 1U << HAZARD_WRITE_AFTER_READ;
    if (wrote && writes && region_overlaps(earlier->target, later->target))
        hazards |= 1U << HAZARD_WRITE_AFTER_WRITE;
    return hazards;
}

/* An acquire or release of the access's object for which the driver supplies the order. */
static bool is_ordering_transfer(const Program *program, const Step *step, const Step *access) {
    if (!action_has(step->action, TRAIT_IMPLICIT) && !action_is_for(step->action, SHARING_FRAMES))
        return false;
    return (step_has_source(access) && step_hands_over(program, step, access->source.object)) ||
           (step_has_target(access) && step_hands_over(program, step, access->target.object));
}

/* Follows one step, and says whether it waits for something that is held. */
static bool follow(const Program *program, Held *held, const Step *step) {
    Verb verb = actions[step->action].verb;
    bool on_held = held->timelines >> step->timeline & 1U;
    if (verb != VERB_SIGNAL && verb != VERB_WAIT)
        return verb == VERB_FINISH && held->timelines & step_timelines(program, step);
    size_t slot = 0;
    while (slot < held->sync_count && held->syncs[slot] != step->sync)
        slot++;
    bool known = slot < held->sync_count;
    if (verb == VERB_SIGNAL && on_held && !known)
        held->syncs[held->sync_count++] = step->sync;
    else if (verb == VERB_SIGNAL && !on_held && known)
        held->syncs[slot] = held->syncs[--held->sync_count];
    else if (verb == VERB_WAIT && known && !action_has(step->action, TRAIT_BLOCKS))
        held->timelines |= 1U << step->timeline;
    return verb == VERB_WAIT && known;
}

Race race_find(const Program *program, const Step *const *steps, size_t count) {
    const Step *access = steps[0];
    Held held = {1U << access->timeline};
    bool host_waited = false;
    bool guarded = false;
    for (size_t i = 1; action_is_access(access->action) && i < MIN(count, RACE_HORIZON); i++) {
        const Step *step = steps[i];
        unsigned hazards = queue_keeps_order(program, access->timeline, step->timeline)
                               ? 0
                               : race_hazards(access, step);
        if (hazards)
            return (Race){hazards, i, guarded};
        if (follow(program, &held, step) || is_ordering_transfer(program, step, access)) {
            guarded |= host_waited;
            host_waited |= action_has(step->action, TRAIT_BLOCKS);
        }
    }
    return (Race){0};
}
