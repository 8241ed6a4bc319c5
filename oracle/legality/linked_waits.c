/* The rules of the extensions that make one API's fence or event from another's. */
#include "oracle/legality/checker_internal.h"

/* Whether the OpenCL timeline's context was made from the GL timeline's share group. */
static bool are_partners(const Program *program, uint8_t cl, uint8_t gl) {
    for (size_t i = 0; i < program->object_count; i++) {
        const Object *object = &program->objects[i];
        if (object_has(object, BRIDGE_CL_GL) && program_reaches(program, cl, object))
            return program_same_context(program, object_home(object), gl);
    }
    return false;
}

static bool is_release(Action command, BridgeSet of) {
    return actions[command].verb == VERB_RELEASE && actions[command].bridges & of;
}

bool check_linked_wait(Checker *checker, const SyncState *sync) {
    const Program *program = checker->program;
    const Step *step = checker->step;
    const ActionInfo *info = &actions[step->action];
    uint8_t signaller = sync->signal.timeline;
    if (info->bridges == ONLY(CUDA_EGL)) {
        rely(checker, info->api == API_CUDA ? RULE_CUEGL_3 : RULE_CUEGL_5);
        return true;
    }
    if (step->action == CL_WAIT_EGL_HOST)
        rely(checker, RULE_CLEGL_7);
    bool through_gl = info->bridges == ONLY(CL_GL);
    if (info->api == API_CL)
        return require_rule(
            checker,
            through_gl ? are_partners(program, step->timeline, signaller)
                       : program_gl_partner(program, step->timeline) != NO_TIMELINE,
            through_gl ? RULE_CLGL_5 : RULE_CLEGL_4, NEED_REMOVAL, sync->signal.step,
            "waits for a fence in an OpenCL context that was not made from its share group");
    return require_rule(checker,
                        is_release(sync->command, info->bridges) &&
                            (!through_gl || are_partners(program, signaller, step->timeline)),
                        through_gl ? RULE_CLGL_9 : RULE_CLEGL_6, NEED_REMOVAL, sync->signal.step,
                        "waits in GL for an event that is not that of a release to it");
}

bool check_wait_list(Checker *checker) {
    const ActionInfo *info = &actions[checker->step->action];
    TimelineState *state = &checker->timelines[checker->step->timeline];
    BridgeSet link = state->link;
    state->link = 0;
    if (!link ||
        require_rule(
            checker,
            info->bridges == link && (info->verb == VERB_ACQUIRE ||
                                      (info->verb == VERB_RELEASE && link == ONLY(CL_EGL))),
            link & ONLY(CL_GL) ? RULE_CLGL_5 : RULE_CLEGL_4, NEED_REMOVAL, checker->position,
            "lists an event made from a fence for a command that may not take one"))
        return true;
    checker->violation->step = state->link_step;
    return false;
}
