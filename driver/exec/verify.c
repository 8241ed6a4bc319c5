/* Compares what the driver holds and has logged with the model. */
#include "driver/exec/lane.h"

#include "base/memory.h"
#include "driver/dispatch/script.h"
#include "oracle/model/fast_forward.h"
#include "program/setup.h"

#include <stdlib.h>
#include <string.h>

static bool is_settled(const LaneState *lane_state) {
    return lane_state->run->verdict.outcome != OUTCOME_PASS || lane_state->lane.dispatch->failed;
}

static void report_mismatch(LaneState *lane_state, Observation observation) {
    Run *run = lane_state->run;
    observation.serial = run->serial;
    run->verdict.outcome = OUTCOME_MISMATCH;
    run->verdict.explanation = explain(run->plan, run->salt, &observation);
}

static void follow(LaneState *lane_state, uint32_t time) {
    Lane *lane = &lane_state->lane;
    if (lane->dispatch->script) {
        lane->dispatch->script->follow(lane, time);
        return;
    }
    const Operation *operation = &lane->plan->operations[time];
    const Step *step = &operation->step;
    contents_apply(&lane_state->contents, operation, NULL);
    if (actions[step->action].verb != VERB_CHECK)
        return;
    const uint8_t *logged = lane_state->logs[step->timeline] + operation->offset;
    bool converted = action_has(step->action, TRAIT_CONVERTS);
    if (contents_match(&lane_state->contents, (Reading){step->source, logged, converted}))
        return;
    const Backend *backend = backends[actions[step->action].api];
    uint8_t *again = lane_state->contents.scratch;
    /* So that a second read which skips the wrong bytes cannot pass. */
    memcpy(again, logged, region_size(lane->program, step->source));
    dispatch_move(lane->dispatch, PHASE_COMPARE, NO_STEP);
    backend->read_log(lane, step->timeline, operation->offset,
                      region_size(lane->program, step->source), 1, again);
    if (lane->dispatch->failed)
        return;
    bool is_misread =
        backend->read_call &&
        contents_match(&lane_state->contents, (Reading){step->source, again, converted});
    if (is_misread && lane->program->excuses_misreads)
        return;
    if (is_misread)
        lane_state->run->verdict.faulty_read = backend->read_call(lane, NULL);
    report_mismatch(lane_state, (Observation){time, step->source, logged, .logged = true,
                                              .converted = converted});
}

void verify_logs(LaneState *lane_state) {
    const Plan *plan = lane_state->lane.plan;
    for (uint32_t time = 0; time < lane_state->next && !is_settled(lane_state); time++) {
        uint32_t first = time;
        while (!lane_state->lane.dispatch->script && time + 1 < lane_state->next &&
               actions[plan->operations[time].step.action].verb != VERB_CHECK)
            time++;
        fast_forward_apply(&lane_state->contents, plan, first, time);
        follow(lane_state, time);
    }
}

void verify_operation(LaneState *lane_state) {
    Lane *lane = &lane_state->lane;
    const Operation *operation = &lane->plan->operations[lane_state->next - 1];
    const Step *step = &operation->step;
    if (actions[step->action].verb == VERB_CHECK)
        backends[actions[step->action].api]->read_log(
            lane, step->timeline, operation->offset, region_size(lane->program, step->source), 0,
            lane_state->logs[step->timeline] + operation->offset);
    if (!is_settled(lane_state))
        follow(lane_state, lane_state->next - 1);
}

/* Starts from the opposite of the right answer, so that a read which skips bytes cannot pass. Gives
 * the first surface that is wrong, or else a reading with no bytes. */
static Reading find_wrong(LaneState *lane_state, Api api, uint32_t index, int path,
                          uint8_t *bytes) {
    const Program *program = lane_state->lane.program;
    const Object *object = &program->objects[index];
    size_t size = object_size(object);
    const uint8_t *expected = lane_state->contents.objects[index];
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)~expected[i];
    backends[api]->read(&lane_state->lane, index, path, bytes);
    for (size_t start = 0; start < size;) {
        Reading surface = {region_around(program, index, start), bytes + start,
                           transfer_converts(api, object)};
        if (!contents_match(&lane_state->contents, surface))
            return surface;
        start += region_size(program, surface.region);
    }
    return (Reading){0};
}

/* Whether the witness has the bytes from before its own step, and no wait stands between them. */
static bool missed_own_step(const Explanation *explanation) {
    return (explanation->cause == CAUSE_STALE || explanation->cause == CAUSE_TORN) &&
           explanation->edge == NO_STEP && explanation->blamed + 1 == explanation->time &&
           explanation->other == explanation->blamed;
}

/* Whether a witness logged bytes that no other step explains, and that nothing has written since.
 */
static bool may_be_witness_at_fault(const Run *run) {
    const Explanation *explanation = &run->verdict.explanation;
    const Plan *plan = run->plan;
    if (run->serial || run->verdict.outcome != OUTCOME_MISMATCH || run->verdict.faulty_read ||
        !explanation->logged || !plan->operations[explanation->time].witness ||
        (explanation->cause < CAUSE_MISPLACED && !missed_own_step(explanation)) ||
        explanation->blamed == explanation->time)
        return false;
    for (size_t i = explanation->time + 1; i < plan->count; i++)
        if (action_writes(plan->operations[i].step.action) &&
            region_overlaps(plan->operations[i].step.target, explanation->region))
            return false;
    return true;
}

/* If the object itself is right, the witness's own call is at fault, and not the step before it. */
static void verify_witness(LaneState *lane_state, Api api) {
    Run *run = lane_state->run;
    Explanation *explanation = &run->verdict.explanation;
    uint32_t object = explanation->region.object;
    if (lane_state->lane.dispatch->failed || lane_state->lane.owners[object] != api ||
        !may_be_witness_at_fault(run))
        return;
    fast_forward_apply(&lane_state->contents, run->plan, explanation->time + 1, run->plan->count);
    if (find_wrong(lane_state, api, object, 0, lane_state->contents.scratch).bytes)
        return;
    if (!missed_own_step(explanation))
        explanation->other = explanation->time;
    explanation->blamed = explanation->time;
    if (explanation->cause == CAUSE_BYSTANDER)
        explanation->cause = CAUSE_GARBAGE;
}

static bool is_passed_over(const LaneState *lane_state, uint32_t object) {
    const bool *watched = lane_state->run->watched;
    return watched && lane_state->next && !watched[object] &&
           !step_touches(&lane_state->lane.plan->operations[lane_state->next - 1].step, object);
}

void verify_objects(LaneState *lane_state, Api api) {
    Lane *lane = &lane_state->lane;
    uint8_t *bytes = lane_state->contents.scratch;
    verify_witness(lane_state, api);
    for (uint32_t i = 0; i < lane->program->object_count && !is_settled(lane_state); i++) {
        const Object *object = &lane->program->objects[i];
        if (lane->owners[i] != api || is_passed_over(lane_state, i) ||
            setup_forbids_reading(lane->program, i, api))
            continue;
        if (lane->dispatch->script) {
            lane->dispatch->script->compare(lane, api, i);
            continue;
        }
        /* A read could make the driver allocate it, before the first write does. */
        if (contents_are_undefined(&lane_state->contents, i))
            continue;
        Reading wrong = find_wrong(lane_state, api, i, 0, bytes);
        if (!wrong.bytes)
            continue;
        uint8_t *again = memory_uninitialized(object_size(object));
        bool is_misread = !find_wrong(lane_state, api, i, 1, again).bytes;
        free(again);
        if (is_misread && lane->program->excuses_misreads)
            continue;
        if (is_misread)
            lane_state->run->verdict.faulty_read = backends[api]->read_call(lane, object);
        if (!lane->dispatch->failed)
            report_mismatch(lane_state, (Observation){lane_state->next, wrong.region, wrong.bytes,
                                                      .converted = wrong.converted});
    }
}
