#include "driver/exec/lane.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/status.h"
#include "driver/dispatch/script.h"
#include "driver/exec/breach_arguments.h"
#include "driver/exec/debug_handles.h"
#include "oracle/model/pattern.h"
#include "program/setup.h"
#include "program/subresource.h"

#include <stdlib.h>

static bool is_in(const Lane *lane, size_t timeline, Api api) {
    return lane->used >> timeline & 1U && lane->program->timelines[timeline].api == api;
}

void lane_init(LaneState *lane_state) {
    Lane *lane = &lane_state->lane;
    const Plan *plan = lane->plan = lane_state->run->plan;
    const Program *program = lane->program = plan->program;
    lane->owners = lane_state->owners;
    lane->hosted = lane_state->hosted;
    lane->used = program_used_timelines(program);
    lane->platform = capabilities_platform(&lane->device->description.capabilities, program);
    lane_state->bridges = program_bridges(program);
    lane->staging = memory_uninitialized(plan->staging_size);
    pattern_stage(lane_state->run->salt, plan, lane->staging);
    contents_init(&lane_state->contents, program, lane_state->run->salt);
    lane_state->next = 0;
    lane_state->apis = program_used_apis(program);
    for (size_t i = 0; i < program->object_count; i++) {
        lane->owners[i] = object_origin(&program->objects[i]);
        lane->hosted[i] = NULL;
    }
    for (size_t i = 0; i < program->timeline_count; i++) {
        lane_state->backlogs[i] = 0;
        lane_state->logs[i] = memory_uninitialized(plan->log_sizes[i]);
        pattern_poison(lane_state->run->salt, (uint8_t)i, lane_state->logs[i], plan->log_sizes[i]);
    }
    if (lane->dispatch->script)
        lane->dispatch->script->begin(lane);
}

void lane_start_over(LaneState *lane_state) {
    contents_free(&lane_state->contents);
    contents_init(&lane_state->contents, lane_state->lane.program, lane_state->run->salt);
    lane_state->next = 0;
    if (lane_state->lane.dispatch->script)
        lane_state->lane.dispatch->script->begin(&lane_state->lane);
}

void lane_free(LaneState *lane_state) {
    for (size_t i = 0; i < lane_state->lane.program->timeline_count; i++)
        free(lane_state->logs[i]);
    contents_free(&lane_state->contents);
    free(lane_state->lane.staging);
}

void lane_attach(LaneState *lane_state, Api api) {
    Lane *lane = &lane_state->lane;
    backends[api]->begin(lane);
    for (size_t i = 0; i < lane->program->timeline_count; i++)
        if (is_in(lane, i, api))
            backends[api]->attach(lane, (uint8_t)i, lane_state->logs[i], lane->plan->log_sizes[i]);
}

/* A bridge's part of a stage comes with that of its importer's API. */
static const BridgeBackend *bridge_in_turn(const LaneState *lane_state, Bridge bridge, Api api) {
    return bridge_set_has(lane_state->bridges, bridge) && bridges[bridge].importer == api
               ? bridge_backends[bridge]
               : NULL;
}

void lane_begin_bridges(LaneState *lane_state, Api api) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_in_turn(lane_state, bridge, api) && bridge_backends[bridge]->begin)
            bridge_backends[bridge]->begin(&lane_state->lane);
}

void lane_create(LaneState *lane_state, Api api) {
    Lane *lane = &lane_state->lane;
    for (uint32_t i = 0; i < lane->program->object_count; i++) {
        BridgeSet shared = lane->program->objects[i].bridges;
        const BridgeBackend *bridge = shared ? bridge_backends[__builtin_ctz(shared)] : NULL;
        if (lane->owners[i] == api)
            (bridge && bridge->create ? bridge->create : backends[api]->create)(lane, i);
    }
}

void lane_share(LaneState *lane_state, Api api) {
    Lane *lane = &lane_state->lane;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const BridgeBackend *backend = bridge_in_turn(lane_state, bridge, api);
        for (uint32_t i = 0; backend && backend->export_object && i < lane->program->object_count;
             i++)
            if (object_has(&lane->program->objects[i], bridge))
                backend->import_object(lane, i, backend->export_object(lane, i));
    }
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
                 part < (api == API_GL ? 1 : subresource_count(&program->objects[i], api)); part++)
                backends[api]->query(lane, subresource_start(program, i, api, part));
    for (size_t i = 0; i < program->view_count; i++)
        if (view_api(program->views[i].kind) == api)
            backends[api]->query(lane, view_whole(program, i));
}

void lane_create_views(LaneState *lane_state, Api api) {
    for (size_t i = 0; i < lane_state->lane.program->view_count; i++)
        if (view_api(lane_state->lane.program->views[i].kind) == api)
            backends[api]->create_view(&lane_state->lane, i);
    query_all(&lane_state->lane, api);
}

void lane_reclaim(LaneState *lane_state, Api api) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_in_turn(lane_state, bridge, api) && bridge_backends[bridge]->reclaim)
            bridge_backends[bridge]->reclaim(&lane_state->lane);
}

void lane_unshare(LaneState *lane_state, Api api) {
    Lane *lane = &lane_state->lane;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const BridgeBackend *backend = bridge_in_turn(lane_state, bridge, api);
        for (uint32_t i = 0; backend && backend->unshare && i < lane->program->object_count; i++)
            if (object_has(&lane->program->objects[i], bridge))
                backend->unshare(lane, i);
        if (backend && backend->end)
            backend->end(lane);
    }
}

void lane_dispose(LaneState *lane_state, Api api) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_in_turn(lane_state, bridge, api) && bridge_backends[bridge]->dispose)
            bridge_backends[bridge]->dispose(&lane_state->lane);
}

/* Returns whether there were any. */
static bool write_objects(LaneState *lane_state, Api api, bool first) {
    Lane *lane = &lane_state->lane;
    bool any = false;
    for (uint32_t i = 0; i < lane->program->object_count; i++) {
        const Object *object = &lane->program->objects[i];
        if (lane->owners[i] != api || object_has_setup(lane->program, object, SETUP_UNWRITTEN) ||
            object_has_setup(lane->program, object, SETUP_WRITTEN_FIRST) != first)
            continue;
        backends[api]->write(lane, i, lane_state->contents.objects[i]);
        any = true;
    }
    return any;
}

void lane_write_first(LaneState *lane_state, Api api) {
    if (write_objects(lane_state, api, true))
        lane_drain(lane_state, api);
}

void lane_write(LaneState *lane_state, Api api) {
    write_objects(lane_state, api, false);
}

void lane_drain(LaneState *lane_state, Api api) {
    Lane *lane = &lane_state->lane;
    for (size_t i = 0; backends[api]->drain && i < lane->program->timeline_count; i++)
        if (is_in(lane, i, api))
            backends[api]->drain(lane, (uint8_t)i);
}

void lane_fetch_logs(LaneState *lane_state, Api api) {
    Lane *lane = &lane_state->lane;
    for (size_t i = 0; i < lane->program->timeline_count; i++)
        if (is_in(lane, i, api) && lane->plan->log_sizes[i])
            backends[api]->read_log(lane, (uint8_t)i, 0, lane->plan->log_sizes[i], 0,
                                    lane_state->logs[i]);
}

void lane_tidy(LaneState *lane_state, Api api) {
    if (backends[api]->tidy && !lane_state->lane.dispatch->failed)
        backends[api]->tidy(&lane_state->lane);
}

void lane_end(LaneState *lane_state, Api api) {
    backends[api]->end(&lane_state->lane);
}

void lane_stop(const Lane *lane, const Run *run, const Operation *before) {
    if (before && (!run->stops || before->witness || before->index + 1 != run->stops->step))
        return;
    Text handles = {0};
    debug_handles_print(lane, &handles);
    run->stops->stop(run, before, text_string(&handles));
    text_free(&handles);
}

static void perform(Lane *lane, const Operation *operation) {
    Action action = operation->step.action;
    const Backend *backend = backends[actions[action].api];
    StepFn *step_fn = action_has(action, TRAIT_RENEWS) ? backend->renew : backend->step_fns[action];
    for (Bridge bridge = 0; !step_fn && bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(actions[action].bridges, bridge) && bridge_backends[bridge]->step_fns)
            step_fn = bridge_backends[bridge]->step_fns[action];
    if (!step_fn)
        fatal("nothing performs a step that calls %s", actions[action].call);
    step_fn(lane, operation);
}

static void renew_view(Lane *lane, const Backend *backend, uint8_t view) {
    if (!view || lane->dispatch->failed)
        return;
    backend->drop_view(lane, view - 1U);
    backend->create_view(lane, view - 1U);
}

static void perform_with_churn(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    const ActionInfo *info = &actions[step->action];
    if (step->churn == CHURN_SHARE) {
        bridge_backends[__builtin_ctz(info->bridges)]->reimport(lane, step->target.object);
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
    StepFn *step_fn =
        operation->step.churn && !lane->dispatch->failed ? perform_with_churn : perform;
    if (operation->step.breach)
        breach_perform(lane, operation, step_fn);
    else if (!operation->step.with_next)
        step_fn(lane, operation);
    if (times)
        times_note(times, action, clock_now() - start);
}
