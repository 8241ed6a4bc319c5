/* Writes how the exported file opens its devices, and what it requires of them. A GL, EGL or CUDA
 * function that is missing needs no line here: the file cannot run when it is looked up. */
#include "driver/export/recorder.h"

static const struct {
    Ability ability;
    const char *statement;
} requirements[] = {
    {ABILITY_NATIVE_FENCES, "require_egl(\"EGL_ANDROID_native_fence_sync\");"},
    {ABILITY_EGL_SYNC_FROM_CL, "require_egl(\"EGL_KHR_cl_event2\");"},
    {ABILITY_EGL_SYNC_FROM_CUDA, "require_egl(\"EGL_NV_cuda_event\");"},
    {ABILITY_CL_GL_EVENT, "require_cl(\"cl_khr_gl_event\");"},
    {ABILITY_CL_EVENT_FROM_EGL, "require_cl(\"cl_khr_egl_event\");"},
};

static void add_call(Text *text, const char *function, const char *device, const char *more) {
    text_format(text, "    %s(", function);
    spell_string(device ? device : "", device ? strlen(device) : 0, text);
    text_format(text, "%s);\n", more);
}

void start_up_open(const Recorder *recorder, const ExportOptions *options, Text *text) {
    static const char *const openers[PLATFORM_COUNT] = {[PLATFORM_DEVICE] = "open_egl_device",
                                                        [PLATFORM_SURFACELESS] =
                                                            "open_egl_surfaceless",
                                                        [PLATFORM_GBM] = "open_egl_gbm",
                                                        [PLATFORM_GLX] = "open_glx"};
    const Program *program = recorder->plan->program;
    BridgeSet shared = program_bridges(program);
    unsigned used = program_used_apis(program) | (shared & ONLY(EGL_STREAM) ? 1U << API_GL : 0);
    if (options->refused_call) {
        text_add(text, "    refused_call = ");
        spell_string(options->refused_call, strlen(options->refused_call), text);
        text_add(text, ";\n");
    }
    if (options->memory_limit)
        text_format(text, "    limit_memory(%llu);\n", (unsigned long long)options->memory_limit);
    if (used >> API_GL & 1U)
        add_call(text, openers[options->platform], options->devices[API_GL],
                 program->profile == PROFILE_ES ? ", OPENGL_ES" : ", OPENGL_CORE");
    if (used >> API_CL & 1U)
        add_call(text, "open_opencl", options->devices[API_CL], "");
    if (used >> API_CL & 1U && shared & ONLY(CL_EGL))
        text_add(text, "    require_cl(\"cl_khr_egl_image\");\n");
    if (recorder->extensions.count)
        text_add(text, "    find_cl_extensions();\n");
    if (used >> API_CUDA & 1U)
        add_call(text, "open_cuda", options->devices[API_CUDA], "");
    if (shared & ONLY(OPAQUE_FD))
        text_add(text, "    open_vulkan();\n");
    if (shared & ONLY(DMA_BUF) && options->platform != PLATFORM_GBM)
        text_add(text, "    open_node_of_display();\n");
}

void start_up_require(const Recorder *recorder, Text *text) {
    const Program *program = recorder->plan->program;
    AbilitySet needs = 0;
    bool maps = false;
    for (size_t i = 0; i < program->step_count; i++)
        needs |= (AbilitySet)1 << actions[program->steps[i].action].needs;
    for (size_t i = 0; i < COUNT_OF(requirements); i++)
        if (ability_set_has(needs, requirements[i].ability))
            text_format(text, "    %s\n", requirements[i].statement);
    for (size_t i = 0; i < program->object_count; i++)
        maps |= program->objects[i].mapped;
    /* EXT-9 */
    if (maps)
        text_add(text, "    require_no_semaphores();\n");
}
