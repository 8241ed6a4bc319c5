#include "oracle/legality/checker.h"

#include "base/memory.h"
#include "oracle/legality/checker_internal.h"
#include "program/churn.h"

#include <stdlib.h>

Checker *checker_new(const Program *program) {
    Checker *checker = memory_zeroed(1, sizeof *checker);
    checker->program = program;
    checker->scopes = 1U << SCOPE_PLAIN;
    checker->timelines = memory_zeroed(program->timeline_count, sizeof(TimelineState));
    checker->objects = memory_zeroed(program->object_count, sizeof(ObjectState));
    checker->syncs = memory_zeroed(program->sync_count, sizeof(SyncState));
    checker->accesses =
        memory_zeroed(2 * program->object_count * program->timeline_count, sizeof(Stamp));
    for (size_t i = 0; i < program->object_count; i++) {
        const Object *object = &program->objects[i];
        checker->scopes |= 1U << scope_of(object);
        Api origin = object_origin(object);
        checker->objects[i] = (ObjectState){
            .owner = origin,
            .transfer = NO_STEP,
            .write = {.step = NO_STEP, .api = origin},
            .accesses = checker->accesses + 2 * i * program->timeline_count,
            .rebinds = checker->accesses + (2 * i + 1) * program->timeline_count,
            .bound = 1U << object->home[origin],
        };
    }
    queues_init(checker);
    return checker;
}

void checker_free(Checker *checker) {
    for (size_t i = 0; i < checker->program->timeline_count; i++)
        free(checker->timelines[i].queue);
    for (size_t i = 0; i < checker->program->object_count; i++)
        free(checker->objects[i].uses.items);
    free(checker->timelines);
    free(checker->objects);
    free(checker->accesses);
    free(checker->syncs);
    free(checker);
}

uint32_t checker_edge(const Checker *checker, bool target) {
    return checker->edges[target];
}

bool checker_is_concurrent(const Checker *checker, bool target) {
    return checker->is_concurrent[target];
}

uint32_t checker_commands(const Checker *checker, uint8_t timeline) {
    return tick_of(checker, timeline);
}

uint32_t checker_commands_before(const Checker *checker, uint8_t timeline, uint8_t later,
                                 uint32_t object) {
    const TimelineState *state = &checker->timelines[later];
    Scope scope = scope_of(&checker->program->objects[object]);
    uint32_t waited = MAX(queue_floor(checker, later)->seen[scope][timeline],
                          state->listed.seen[scope][timeline]);
    return MAX(waited, checker->timelines[HOST_TIMELINE].clock.seen[scope][timeline]);
}

RuleSet checker_rules(const Checker *checker) {
    return checker->relied;
}

bool require_rule(Checker *checker, bool holds, Rule rule, Need need, uint32_t other,
                  const char *why) {
    rely(checker, rule);
    if (!holds)
        *checker->violation = (Violation){.need = need,
                                          .rule = rule,
                                          .why = why,
                                          .step = checker->position,
                                          .other = other,
                                          .anchor = other,
                                          .object = checker->object,
                                          .timeline = checker->step->timeline};
    return holds;
}

static void rely_on_churn(Checker *checker) {
    Churn churn = checker->step->churn;
    if (churn == CHURN_VIEW)
        rely(checker, apis[actions[checker->step->action].api].rules.deletion);
    else if (churns[churn].rule != RULE_COUNT)
        rely(checker, churns[churn].rule);
}

bool checker_step(Checker *checker, const Step *step, uint32_t position, Violation *violation) {
    checker->step = step;
    checker->position = position;
    checker->violation = violation;
    checker->edges[0] = checker->edges[1] = NO_STEP;
    checker->is_concurrent[0] = checker->is_concurrent[1] = false;
    /* It is taken as part of its write: whatever would wait for that waits for both. */
    if (step->trails)
        return true;
    rely_on_churn(checker);
    if (!action_has(step->action, TRAIT_NO_COMMAND)) {
        if (!check_wait_list(checker))
            return false;
        begin_command(checker, step->timeline);
        checker->timelines[step->timeline].last_command = step->action;
    }
    switch (actions[step->action].verb) {
    case VERB_FILL:
    case VERB_COPY:
    case VERB_LAUNCH:
    case VERB_CHECK:
        return check_access(checker);
    case VERB_ACQUIRE:
    case VERB_RELEASE:
        return action_is_for(step->action, SHARING_FRAMES) ? check_frame_transfer(checker)
                                                           : check_transfer(checker);
    case VERB_SIGNAL:
        return check_signal(checker);
    case VERB_WAIT:
        return check_wait(checker);
    case VERB_REBIND:
        return check_rebind(checker);
    case VERB_STALL:
        checker->has_gate |= action_has(step->action, TRAIT_GATES);
        return true;
    case VERB_FLUSH:
        note_flush(checker, step->timeline);
        return true;
    case VERB_FINISH:
        note_finish(checker);
        return true;
    case VERB_BARRIER:
        if (step->action == GL_BARRIER)
            note_barrier(checker);
        return true;
    default:
        return true;
    }
}
