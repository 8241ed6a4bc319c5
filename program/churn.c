#include "program/churn.h"

#include "program/step_calls.h"

const char *const churn_names[CHURN_COUNT] = {
#define CHURN(name, keyword, ...) keyword,
#include "program/churns.def"
#undef CHURN
};

const ChurnInfo churns[CHURN_COUNT] = {
#define CHURN(name, keyword, ...) {__VA_ARGS__},
#include "program/churns.def"
};

/* Another GL context could not count on seeing the new view. */
static bool renews_view(const Program *program, const Step *step) {
    return (step->source.view || step->target.view) &&
           (actions[step->action].api == API_CL || !step_bridges(program, step));
}

/* CUGL-7: a mapping that discards is only written, and all of it is. */
static bool overwrites_mapping(const Program *program, const Step *step) {
    return actions[step->action].api == API_CUDA && actions[step->action].verb == VERB_FILL &&
           step_bridges(program, step) & ONLY(CUDA_GL) &&
           region_size(program, step->target) ==
               object_size(&program->objects[step->target.object]);
}

static bool has_threads(const Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].thread)
            return true;
    return false;
}

bool churn_fits(const Program *program, const Step *step, Churn churn) {
    const ActionInfo *info = &actions[step->action];
    if (churn == CHURN_SHARE)
        return info->verb == VERB_ACQUIRE && action_is_for(step->action, SHARING_REGISTERED);
    if (!action_is_access(step->action) || action_has(step->action, TRAIT_WITH_NEXT))
        return false;
    QueueKind kind = program->timelines[step->timeline].kind;
    switch (churn) {
    case CHURN_DISCARD:
        return overwrites_mapping(program, step);
    case CHURN_VIEW:
        return renews_view(program, step);
    case CHURN_ORPHAN:
        return step_shares_anew(program, step) && program->objects[step->target.object].egl_image;
    case CHURN_QUEUE:
        return apis[info->api].queue_call && (kind == QUEUE_PLAIN || kind == QUEUE_PRIORITY);
    case CHURN_CONTEXT:
        /* The other bridges order some of their work by the context that it is in. */
        return info->api == API_GL && !step_shares_anew(program, step) &&
               !action_keeps_binding(step->action) &&
               !(step_bridges(program, step) & ~bridges_with(SHARING_ANY_CONTEXT));
    case CHURN_GRAPH:
        /* Another thread's wait for the context would end the capture. */
        return info->api == API_CUDA && (kind == QUEUE_PLAIN || kind == QUEUE_PRIORITY) &&
               !action_has(step->action, TRAIT_RENEWS) && !has_threads(program);
    case CHURN_LATE_EVENT:
        /* A map would block the thread that is to complete the event. */
        return info->api == API_CL && !action_has(step->action, TRAIT_MAPS);
    case CHURN_CALLBACK_EVENT:
        /* Its barrier would order the commands of an out-of-order queue. */
        return info->api == API_CL && kind == QUEUE_PLAIN;
    default:
        return info->api == API_CL;
    }
}

Churn step_churn(const Program *program, const Step *step) {
    return step->churn && churn_fits(program, step, step->churn) ? step->churn : CHURN_NONE;
}

const char *churn_main_call(const Program *program, const Step *step) {
    switch (step->churn) {
    case CHURN_SHARE:
        return acquire_sharing_call(program, step);
    case CHURN_VIEW:
        return view_main_call(
            &program->views[(step->target.view ? step->target : step->source).view - 1]);
    case CHURN_QUEUE:
        return apis[actions[step->action].api].queue_call;
    default:
        return churns[step->churn].call;
    }
}

bool churn_calls_any(Churn churn, Api api, const ActionSet *set) {
    const Action *borrowed = churns[churn].borrowed;
    for (size_t i = 0; i < MAX_BORROWED && borrowed[i]; i++)
        if (actions[borrowed[i]].api == api && action_set_has(set, borrowed[i]))
            return true;
    return false;
}
