/* Effects on GL's and EGL's waits. They keep any flush, without which a later wait could hang. */
#include "driver/faults/effects.h"
#include "driver/gl/calls.h"

bool gl_return_early(Injection *injection) {
    const Call *call = injection->call;
    if (action_has(injection->step->action, TRAIT_FLUSHES))
        call_glFlush(injection->below);
    return injection_answer(injection, call == &info_glClientWaitSync    ? GL_CONDITION_SATISFIED
                                       : call == &info_eglClientWaitSync ? EGL_CONDITION_SATISFIED
                                                                         : EGL_TRUE);
}

bool gl_only_flush(Injection *injection) {
    call_glFlush(injection->below);
    return drop_call(injection);
}
