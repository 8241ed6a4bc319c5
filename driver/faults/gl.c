/* Effects on GL's and EGL's waits. They keep any flush, without which a later wait could hang. */
#include "driver/faults/effects.h"
#include "driver/gl/calls.h"

bool gl_return_early(Strike *strike) {
    const Call *call = strike->call;
    if (action_has(strike->step->action, TRAIT_FLUSHES))
        call_glFlush(strike->below);
    return strike_answer(strike, call == &info_glClientWaitSync    ? GL_CONDITION_SATISFIED
                                 : call == &info_eglClientWaitSync ? EGL_CONDITION_SATISFIED
                                                                   : EGL_TRUE);
}

bool gl_only_flush(Strike *strike) {
    call_glFlush(strike->below);
    return drop_call(strike);
}
