/* Compares what the driver holds and has logged with the model. */
#include "driver/exec/lane.h"

#include "base/memory.h"
#include "driver/dispatch/script.h"
#include "oracle/model/fast_forward.h"

#include <stdlib.h>
#include <string.h>

static bool is_settled(const Runner *runner) {
    return runner->run->verdict.outcome != OUTCOME_PASS || runner->lane.door->failed;
}

static void condemn(Runner *runner, Observation observation) {
    Run *run = runner->run;
    observation.serial = run->serial;
    run->verdict.outcome = OUTCOME_MISMATCH;
    run->verdict.explanation = explain(run->plan, run->salt, &observation);
}

static void follow(Runner *runner, uint32_t time) {
    Lane *lane = &runner->lane;
    if (lane->door->script) {
        lane->door->script->follow(lane, time);
        return;
    }
    const Operation *operation = &lane->plan->operations[time];
    const Step *step = &operation->step;
    contents_apply(&runner->contents, operation, NULL);
    if (actions[step->action].verb != VERB_CHECK)
        return;
    const uint8_t *logged = runner->logs[step->timeline] + operation->offset;
    bool converted = action_has(step->action, TRAIT_CONVERTS);
    if (contents_match(&runner->contents, (Reading){step->source, logged, converted}))
        return;
    const Backend *backend = backends[actions[step->action].api];
    uint8_t *again = runner->contents.scratch;
    /* So that a second read which skips the wrong bytes cannot pass. */
    memcpy(again, logged, region_size(lane->program, step->source));
    door_move(lane->door, PHASE_COMPARE, runner->index, NO_STEP);
    backend->read_log(lane, step->timeline, operation->offset,
                      region_size(lane->program, step->source), 1, again);
    if (lane->door->failed)
        return;
    if (backend->read_call &&
        contents_match(&runner->contents, (Reading){step->source, again, converted}))
        runner->run->verdict.faulty_read = backend->read_call(lane, NULL);
    condemn(runner,
            (Observation){time, step->source, logged, .logged = true, .converted = converted});
}

void judge_logs(Runner *runner) {
    const Plan *plan = runner->lane.plan;
    for (uint32_t time = 0; time < runner->next && !is_settled(runner); time++) {
        uint32_t first = time;
        while (!runner->lane.door->script && time + 1 < runner->next &&
               actions[plan->operations[time].step.action].verb != VERB_CHECK)
            time++;
        fold_apply(&runner->contents, plan, first, time);
        follow(runner, time);
    }
}

void judge_operation(Runner *runner) {
    Lane *lane = &runner->lane;
    const Operation *operation = &lane->plan->operations[runner->next - 1];
    const Step *step = &operation->step;
    if (actions[step->action].verb == VERB_CHECK)
        backends[actions[step->action].api]->read_log(
            lane, step->timeline, operation->offset, region_size(lane->program, step->source), 0,
            runner->logs[step->timeline] + operation->offset);
    if (!is_settled(runner))
        follow(runner, runner->next - 1);
}

/* Starts from the opposite of the right answer, so that a read which skips bytes cannot pass. Gives
 * the first surface that is wrong, or else a reading with no bytes. */
static Reading find_wrong(Runner *runner, Api api, uint32_t index, int path, uint8_t *bytes) {
    const Program *program = runner->lane.program;
    const Object *object = &program->objects[index];
    size_t size = object_size(object);
    const uint8_t *expected = runner->contents.objects[index];
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)~expected[i];
    backends[api]->read(&runner->lane, index, path, bytes);
    for (size_t start = 0; start < size;) {
        Reading surface = {region_around(program, index, start), bytes + start,
                           transfer_converts(api, object)};
        if (!contents_match(&runner->contents, surface))
            return surface;
        start += region_size(program, surface.region);
    }
    return (Reading){0};
}

void judge_objects(Runner *runner, Api api) {
    Lane *lane = &runner->lane;
    uint8_t *bytes = runner->contents.scratch;
    for (uint32_t i = 0; i < lane->program->object_count && !is_settled(runner); i++) {
        const Object *object = &lane->program->objects[i];
        if (lane->owners[i] != api)
            continue;
        if (lane->door->script) {
            lane->door->script->compare(lane, api, i);
            continue;
        }
        Reading wrong = find_wrong(runner, api, i, 0, bytes);
        if (!wrong.bytes)
            continue;
        uint8_t *again = memory_uninitialized(object_size(object));
        if (!find_wrong(runner, api, i, 1, again).bytes)
            runner->run->verdict.faulty_read = backends[api]->read_call(lane, object);
        free(again);
        if (!lane->door->failed)
            condemn(runner, (Observation){runner->next, wrong.region, wrong.bytes,
                                          .converted = wrong.converted});
    }
}
