/* How each call is written, with the check that the dispatcher or its back end makes of it. */
#include "driver/export/recorder.h"

static const CallTemplate templates[] = {
    {"eglBindAPI", "EGL($c);", CURRENT_API},
    {"eglMakeCurrent", "EGL($c);", CURRENT_GL},
    {"eglCreateContext", "EGL($= eglCreateContext($0, $1, $2, as_egl_allows($3)));"},
    {"eglClientWaitSync", "EGL($c == EGL_CONDITION_SATISFIED);"},
    {"eglDupNativeFenceFDANDROID", "CHECK(($= $c) >= 0);"},
    {"glXMakeContextCurrent", "CHECK($c);", CURRENT_GL},
    {"glXCreateContextAttribsARB",
     "CHECK($= glXCreateContextAttribsARB($0, $1, $2, $3, as_glx_allows($4)));"},
    {"glGetError", "NO_GL_ERROR();"},
    {"glClientWaitSync", "CHECK(is_signalled($c));"},
    {"glGetShaderiv", "check_compiled($0);"},
    {"glGetProgramiv", "check_linked($0);"},
    {"clBuildProgram", "build_cl_program($0, $3);"},
    {"clCreateSemaphoreWithPropertiesKHR", "CL_NEW($= import_cl_semaphore($0, $1, &status));"},
    /* A back end starts each run with these null, and Mesa refuses to map with any other. */
    {"gbm_bo_unmap", "$c;\n    $1 = NULL;"},
    {"cuEGLStreamConsumerDisconnect", "CU($c);\n    memset($0, 0, sizeof(CUeglStreamConnection));"},
    {"cuEGLStreamProducerDisconnect", "CU($c);\n    memset($0, 0, sizeof(CUeglStreamConnection));"},
    {"cuCtxSetCurrent", "CU($c);", CURRENT_CUDA},
    {"cuModuleLoadData", "CU($c);", .is_dispensable = true},
    {"cuModuleGetFunction", "CU($c);", .is_dispensable = true},
};

static const char *usual_template(const Call *call, bool strict) {
    bool makes = spell_result_noun(call);
    switch (call->failing) {
    case FAILS_GL_ERROR:
        return strict ? "GL($c);" : "$c;";
    case FAILS_ZERO:
        return makes ? "CHECK($= $c);" : "CHECK($c);";
    case FAILS_EGL_ERROR:
        return makes ? "EGL($= $c);" : "EGL($c);";
    case FAILS_STATUS:
        return call_api(call) == API_CL     ? "CL($c);"
               : call_api(call) == API_CUDA ? "CU($c);"
                                            : "STATUS($c);";
    case FAILS_LAST:
        return "CL_NEW($= $c);";
    case FAILS_SILENTLY:
        break;
    }
    return makes ? "$= $c;" : "$c;";
}

CallTemplate call_template_of(const Call *call, BridgeSet shared, bool strict) {
    if (strcmp(call->name, "clCreateContext") == 0 &&
        (shared & (ONLY(CL_GL) | ONLY(CL_EGL))) == ONLY(CL_EGL))
        return (CallTemplate){.form = "CL_NEW($= context_from_gl_if_possible($0, &status));"};
    for (size_t i = 0; i < COUNT_OF(templates); i++)
        if (strcmp(templates[i].call, call->name) == 0)
            return templates[i];
    return (CallTemplate){.form = usual_template(call, strict)};
}

CallTemplate call_template_of_invalid(const Call *call) {
    return (CallTemplate){.form = call->failing == FAILS_LAST  ? "CL_NEW_REFUSES($e, $c);"
                                  : call_api(call) == API_CL   ? "REFUSES($e, $c);"
                                  : call_api(call) == API_CUDA ? "REFUSES($e, cuda.$c);"
                                  : call->group == CALLS_GL    ? "REFUSES($e, ($c, glGetError()));"
                                                            : "REFUSES($e, ($c, eglGetError()));"};
}

bool call_is_cl_extension(const Call *call) {
    return call->group == CALLS_CL_EXTENSION || call->group == CALLS_CL_EXTERNAL;
}
