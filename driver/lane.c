#include "driver/lane.h"

#include "base/memory.h"
#include "oracle/pattern.h"

#include <stdlib.h>

static bool is_in(const Lane *lane, size_t timeline, Api api) {
    return lane->used >> timeline & 1U && lane->program->timelines[timeline].api == api;
}

void lane_init(Runner *runner) {
    Lane *lane = &runner->lane;
    const Plan *plan = lane->plan = runner->run->plan;
    const Program *program = lane->program = plan->program;
    lane->used = program_used_timelines(program);
    lane->staging = memory_uninitialized(plan->staging_size);
    pattern_stage(runner->run->salt, plan, lane->staging);
    contents_init(&runner->contents, program, runner->run->salt);
    runner->next = 0;
    runner->apis = program_used_apis(program);
    for (size_t i = 0; i < program->object_count; i++) {
        lane->owners[i] = object_origin(&program->objects[i]);
        lane->hosted[i] = NULL;
    }
    for (size_t i = 0; i < program->timeline_count; i++) {
        runner->logs[i] = memory_uninitialized(plan->log_sizes[i]);
        pattern_poison(runner->run->salt, (uint8_t)i, runner->logs[i], plan->log_sizes[i]);
    }
}

void lane_free(Runner *runner) {
    for (size_t i = 0; i < runner->lane.program->timeline_count; i++)
        free(runner->logs[i]);
    contents_free(&runner->contents);
    free(runner->lane.staging);
}

void lane_attach(Runner *runner, Api api) {
    Lane *lane = &runner->lane;
    backends[api]->begin(lane);
    for (size_t i = 0; i < lane->program->timeline_count; i++)
        if (is_in(lane, i, api))
            backends[api]->attach(lane, (uint8_t)i, runner->logs[i], lane->plan->log_sizes[i]);
}

void lane_create(Runner *runner, Api api) {
    Lane *lane = &runner->lane;
    for (uint32_t i = 0; i < lane->program->object_count; i++)
        if (lane->owners[i] == api)
            backends[api]->create(lane, i);
}

static void visit_bridges(Lane *lane, Api guest, bool sharing) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const BridgeBackend *backend = bridge_backends[bridge];
        for (uint32_t i = 0; bridges[bridge].guest == guest && i < lane->program->object_count; i++)
            if (bridge_set_has(lane->program->objects[i].bridges, bridge))
                (sharing ? backend->share : backend->unshare)(lane, i);
    }
}

void lane_share(Runner *runner, Api api) {
    visit_bridges(&runner->lane, api, true);
}

void lane_unshare(Runner *runner, Api api) {
    visit_bridges(&runner->lane, api, false);
}

void lane_write(Runner *runner, Api api) {
    Lane *lane = &runner->lane;
    for (uint32_t i = 0; i < lane->program->object_count; i++)
        if (lane->owners[i] == api)
            backends[api]->write(lane, i, runner->contents.objects[i]);
}

void lane_drain(Runner *runner, Api api) {
    Lane *lane = &runner->lane;
    for (size_t i = 0; backends[api]->drain && i < lane->program->timeline_count; i++)
        if (is_in(lane, i, api))
            backends[api]->drain(lane, (uint8_t)i);
}

void lane_fetch_logs(Runner *runner, Api api) {
    Lane *lane = &runner->lane;
    for (size_t i = 0; i < lane->program->timeline_count; i++)
        if (is_in(lane, i, api) && lane->plan->log_sizes[i])
            backends[api]->read_log(lane, (uint8_t)i, 0, lane->plan->log_sizes[i], 0,
                                    runner->logs[i]);
}

void lane_end(Runner *runner, Api api) {
    backends[api]->end(&runner->lane);
}

void lane_issue(Runner *runner, const Operation *operation) {
    Lane *lane = &runner->lane;
    const Step *step = &operation->step;
    const ActionInfo *info = &actions[step->action];
    if (!action_transfers_ownership(step->action)) {
        backends[info->api]->performers[step->action](lane, operation);
        return;
    }
    bool acquires = info->verb == VERB_ACQUIRE;
    (acquires ? bridge_backends[info->bridge]->acquire
              : bridge_backends[info->bridge]->release)(lane, operation);
    if (!lane->door->failed)
        lane->owners[step->target.object] =
            acquires ? info->api : object_origin(lane_object(lane, step->target));
}
