#include "program/churn.h"

#include "program/step_calls.h"
#include "program/surface.h"

enum { MAX_BORROWED = 6 };

const char *const churn_names[CHURN_COUNT] = {
    "none",        "share",      "view",          "queue",        "context",
    "early-event", "late-event", "early-failure", "late-failure",
};

/* The actions whose calls each kind makes too. */
static const Action borrowed[CHURN_COUNT][MAX_BORROWED] = {
    [CHURN_QUEUE] = {CL_SIGNAL_MARKER, CL_BARRIER, CL_FLUSH, CUDA_SIGNAL, CUDA_WAIT_DEVICE},
    [CHURN_CONTEXT] = {GL_BARRIER, GL_SIGNAL, GL_FLUSH, GL_WAIT_DEVICE},
    [CHURN_EARLY_EVENT] = {CL_STALL},
    [CHURN_LATE_EVENT] = {CL_STALL},
    [CHURN_EARLY_FAILURE] = {CL_STALL},
    [CHURN_LATE_FAILURE] = {CL_STALL, CL_WAIT_HOST},
};

/* Another GL context could not count on seeing the new view. */
static bool renews_view(const Program *program, const Step *step) {
    return (step->source.view || step->target.view) &&
           (actions[step->action].api == API_CL || !step_bridges(program, step));
}

bool churn_fits(const Program *program, const Step *step, Churn churn) {
    const ActionInfo *info = &actions[step->action];
    if (churn == CHURN_SHARE)
        return info->verb == VERB_ACQUIRE &&
               info->bridges & (ONLY(CUDA_GL) | ONLY(CL_GL) | ONLY(CL_EGL));
    if (!action_is_access(step->action) || action_has(step->action, TRAIT_WITH_NEXT))
        return false;
    QueueKind kind = program->timelines[step->timeline].kind;
    switch (churn) {
    case CHURN_VIEW:
        return renews_view(program, step);
    case CHURN_QUEUE:
        return info->api >= API_CL && (kind == QUEUE_PLAIN || kind == QUEUE_PRIORITY);
    case CHURN_CONTEXT:
        /* The other bridges order some of their work by the context that it is in. */
        return info->api == API_GL &&
               !(step_bridges(program, step) & ~(ONLY(GL_GL) | ONLY(CL_HOST) | ONLY(DMA_BUF)));
    case CHURN_LATE_EVENT:
        /* A map would block the thread that is to complete the event. */
        return info->api == API_CL && !action_has(step->action, TRAIT_MAPS);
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
        return object_main_call(&program->objects[step->target.object]);
    case CHURN_VIEW:
        return view_main_call(
            &program->views[(step->target.view ? step->target : step->source).view - 1]);
    case CHURN_QUEUE:
        return actions[step->action].api == API_CL ? "clCreateCommandQueue" : "cuStreamCreate";
    case CHURN_CONTEXT:
        return "eglCreateContext"; /* on GLX too, so that a signature is the same on each platform
                                    */
    case CHURN_EARLY_EVENT:
    case CHURN_LATE_EVENT:
        return "clCreateUserEvent";
    default:
        return "clCreateContext";
    }
}

bool churn_calls_any(Churn churn, Api api, const ActionSet *set) {
    for (size_t i = 0; i < MAX_BORROWED && borrowed[churn][i]; i++)
        if (actions[borrowed[churn][i]].api == api && action_set_has(set, borrowed[churn][i]))
            return true;
    return false;
}
