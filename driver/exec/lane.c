#include "driver/exec/lane.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/status.h"
#include "driver/dispatch/script.h"
#include "driver/exec/breach_arguments.h"
#include "driver/exec/debug_handles.h"
#include "oracle/model/pattern.h"
#include "program/subresource.h"

#include <stdlib.h>

static bool is_in(const Lane *lane, size_t timeline, Api api) {
    return lane->used >> timeline & 1U && lane->program->timelines[timeline].api == api;
}

void lane_init(Runner *runner) {
    Lane *lane = &runner->lane;
    const Plan *plan = lane->plan = runner->run->plan;
    const Program *program = lane->program = plan->program;
    lane->owners = runner->owners;
    lane->hosted = runner->hosted;
    lane->used = program_used_timelines(program);
    lane->platform = capabilities_platform(&lane->device->description.capabilities, program);
    runner->bridges = program_bridges(program);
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
        runner->backlogs[i] = 0;
        runner->logs[i] = memory_uninitialized(plan->log_sizes[i]);
        pattern_poison(runner->run->salt, (uint8_t)i, runner->logs[i], plan->log_sizes[i]);
    }
    if (lane->door->script)
        lane->door->script->begin(lane);
}

void lane_start_over(Runner *runner) {
    contents_free(&runner->contents);
    contents_init(&runner->contents, runner->lane.program, runner->run->salt);
    runner->next = 0;
    if (runner->lane.door->script)
        runner->lane.door->script->begin(&runner->lane);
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

/* A bridge has its turn with its guest. */
static const BridgeBackend *bridge_in_turn(const Runner *runner, Bridge bridge, Api api) {
    return bridge_set_has(runner->bridges, bridge) && bridges[bridge].guest == api
               ? bridge_backends[bridge]
               : NULL;
}

void lane_begin_bridges(Runner *runner, Api api) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_in_turn(runner, bridge, api) && bridge_backends[bridge]->begin)
            bridge_backends[bridge]->begin(&runner->lane);
}

void lane_create(Runner *runner, Api api) {
    Lane *lane = &runner->lane;
    for (uint32_t i = 0; i < lane->program->object_count; i++) {
        BridgeSet shared = lane->program->objects[i].bridges;
        const BridgeBackend *bridge = shared ? bridge_backends[__builtin_ctz(shared)] : NULL;
        if (lane->owners[i] == api)
            (bridge && bridge->create ? bridge->create : backends[api]->create)(lane, i);
    }
}

static void visit_objects(Lane *lane, Bridge bridge, void (*visit)(Lane *, uint32_t)) {
    for (uint32_t i = 0; visit && i < lane->program->object_count; i++)
        if (object_has(&lane->program->objects[i], bridge))
            visit(lane, i);
}

void lane_share(Runner *runner, Api api) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_in_turn(runner, bridge, api))
            visit_objects(&runner->lane, bridge, bridge_backends[bridge]->share);
}

/* An import may be larger than its object. */
static void query_all(Lane *lane, Api api) {
    const Program *program = lane->program;
    if (!backends[api]->query)
        return;
    for (uint32_t i = 0; i < program->object_count; i++)
        if (program->objects[i].home[api] != NO_TIMELINE &&
            !(program->objects[i].bridges & (ONLY(OPAQUE_FD) | ONLY(EGL_STREAM))))
            for (uint32_t part = 0;
                 part < (api == API_GL ? 1 : parts_of_object(&program->objects[i], api)); part++)
                backends[api]->query(lane, part_start(program, i, api, part));
    for (size_t i = 0; i < program->view_count; i++)
        if (view_api(program->views[i].kind) == api)
            backends[api]->query(lane, view_whole(program, i));
}

void lane_create_views(Runner *runner, Api api) {
    for (size_t i = 0; i < runner->lane.program->view_count; i++)
        if (view_api(runner->lane.program->views[i].kind) == api)
            backends[api]->create_view(&runner->lane, i);
    query_all(&runner->lane, api);
}

void lane_reclaim(Runner *runner, Api api) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_in_turn(runner, bridge, api) && bridge_backends[bridge]->reclaim)
            bridge_backends[bridge]->reclaim(&runner->lane);
}

void lane_unshare(Runner *runner, Api api) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const BridgeBackend *backend = bridge_in_turn(runner, bridge, api);
        if (backend)
            visit_objects(&runner->lane, bridge, backend->unshare);
        if (backend && backend->end)
            backend->end(&runner->lane);
    }
}

void lane_dispose(Runner *runner, Api api) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_in_turn(runner, bridge, api) && bridge_backends[bridge]->dispose)
            bridge_backends[bridge]->dispose(&runner->lane);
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

void lane_tidy(Runner *runner, Api api) {
    if (backends[api]->tidy && !runner->lane.door->failed)
        backends[api]->tidy(&runner->lane);
}

void lane_end(Runner *runner, Api api) {
    backends[api]->end(&runner->lane);
}

void lane_stop(const Lane *lane, const Run *run, const Operation *before) {
    if (before && (!run->stops || before->witness || before->index + 1 != run->stops->step))
        return;
    Text handles = {0};
    inspect_lane(lane, &handles);
    run->stops->stop(run, before, text_string(&handles));
    text_free(&handles);
}

static void perform(Lane *lane, const Operation *operation) {
    Action action = operation->step.action;
    Performer *performer = backends[actions[action].api]->performers[action];
    for (Bridge bridge = 0; !performer && bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(actions[action].bridges, bridge) && bridge_backends[bridge]->performers)
            performer = bridge_backends[bridge]->performers[action];
    if (!performer)
        fatal("nothing performs a step that calls %s", actions[action].call);
    performer(lane, operation);
}

static void renew_view(Lane *lane, const Backend *backend, uint8_t view) {
    if (!view || lane->door->failed)
        return;
    backend->drop_view(lane, view - 1U);
    backend->create_view(lane, view - 1U);
}

static void perform_with_churn(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    const ActionInfo *info = &actions[step->action];
    if (step->churn == CHURN_SHARE) {
        bridge_backends[__builtin_ctz(info->bridges)]->reshare(lane, step->target.object);
        perform(lane, operation);
    } else if (step->churn == CHURN_DISCARD) {
        bridge_backends[BRIDGE_CUDA_GL]->discard(lane, operation, perform);
    } else if (step->churn == CHURN_VIEW) {
        renew_view(lane, backends[info->api], step->source.view);
        if (step->target.view != step->source.view)
            renew_view(lane, backends[info->api], step->target.view);
        perform(lane, operation);
    } else {
        backends[info->api]->churn(lane, operation, perform);
    }
}

void lane_issue(Lane *lane, const Operation *operation, Times *times) {
    Action action = operation->step.action;
    double start = times ? clock_now() : 0;
    Performer *performer =
        operation->step.churn && !lane->door->failed ? perform_with_churn : perform;
    if (operation->step.breach)
        breacher_perform(lane, operation, performer);
    else
        performer(lane, operation);
    if (times)
        times_note(times, action, clock_now() - start);
}
