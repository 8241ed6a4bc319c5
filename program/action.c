#include "program/action.h"

const char *const verb_names[VERB_COUNT] = {
    "fill",  "copy",   "launch",  "check",  "acquire", "release", "signal", "wait",
    "flush", "finish", "barrier", "rebind", "stall",   "repeat",  "done",
};

const char *const use_names[USE_COUNT] = {
    "all",         "texture-fetch", "shader-image",  "shader-storage", "texture-update",
    "framebuffer", "pixel-buffer",  "buffer-update",
};

#define NONE KIND_NONE
#define BUFFER KIND_BUFFER
#define IMAGE KIND_IMAGE
#define BINDS (TRAIT_BINDS_SOURCE | TRAIT_BINDS_TARGET)

// clang-format off
const ActionInfo actions[ACTION_COUNT] = {
    [ACTION_REPEAT] = {API_HOST, VERB_REPEAT, NULL, ""},
    [ACTION_DONE]   = {API_HOST, VERB_DONE,   NULL, ""},
    [HOST_FILL]     = {API_HOST, VERB_FILL,   "pointer", "glMapBufferRange", NONE, BUFFER},
    [HOST_CHECK]    = {API_HOST, VERB_CHECK,  "pointer", "glMapBufferRange", BUFFER, NONE},

    [GL_FILL_BUFFER] = {API_GL, VERB_FILL, "upload", "glBufferSubData", NONE, BUFFER,
        BINDS, .target_use = USE_BUFFER_UPDATE},
    [GL_CLEAR_BUFFER_RANGE] = {API_GL, VERB_FILL, "clear", "glClearBufferSubData", NONE, BUFFER,
        BINDS | TRAIT_UNIFORM, .target_use = USE_BUFFER_UPDATE},
    [GL_FILL_IMAGE] = {API_GL, VERB_FILL, "upload", "glTexSubImage2D", NONE, IMAGE,
        BINDS | TRAIT_CONVERTS, .target_use = USE_TEXTURE_UPDATE},
    [GL_CLEAR_IMAGE] = {API_GL, VERB_FILL, "clear", "glClearTexSubImage", NONE, IMAGE,
        TRAIT_UNIFORM | TRAIT_CONVERTS, .target_use = USE_TEXTURE_UPDATE},
    [GL_CLEAR_ATTACHMENT] = {API_GL, VERB_FILL, "clear-attachment", "glClearBuffer", NONE, IMAGE,
        BINDS | TRAIT_UNIFORM | TRAIT_CONVERTS, .target_use = USE_FRAMEBUFFER},
    [GL_COPY_BUFFER] = {API_GL, VERB_COPY, "copy-buffer", "glCopyBufferSubData", BUFFER, BUFFER,
        BINDS, USE_BUFFER_UPDATE, USE_BUFFER_UPDATE},
    [GL_COPY_IMAGE] = {API_GL, VERB_COPY, "copy-image", "glCopyImageSubData", IMAGE, IMAGE,
        0, USE_ALL, USE_ALL},
    [GL_BLIT] = {API_GL, VERB_COPY, "blit", "glBlitFramebuffer", IMAGE, IMAGE,
        BINDS | TRAIT_SAME_FORMAT | TRAIT_CONVERTS, USE_FRAMEBUFFER, USE_FRAMEBUFFER},
    [GL_COPY_TEX] = {API_GL, VERB_COPY, "copy-tex", "glCopyTexSubImage2D", IMAGE, IMAGE,
        BINDS | TRAIT_SAME_FORMAT | TRAIT_TWO_OBJECTS | TRAIT_CONVERTS,
        USE_FRAMEBUFFER, USE_TEXTURE_UPDATE},
    [GL_UNPACK] = {API_GL, VERB_COPY, "unpack", "glTexSubImage2D", BUFFER, IMAGE,
        BINDS | TRAIT_CONVERTS, USE_PIXEL_BUFFER, USE_TEXTURE_UPDATE},
    [GL_PACK] = {API_GL, VERB_COPY, "pack", "glReadPixels", IMAGE, BUFFER,
        BINDS | TRAIT_CONVERTS, USE_FRAMEBUFFER, USE_PIXEL_BUFFER},
    [GL_GET_IMAGE] = {API_GL, VERB_COPY, "get-image", "glGetTextureSubImage", IMAGE, BUFFER,
        TRAIT_BINDS_TARGET | TRAIT_CONVERTS, USE_TEXTURE_UPDATE, USE_PIXEL_BUFFER},
    [GL_DISPATCH_BUFFER] = {API_GL, VERB_LAUNCH, "compute", "glDispatchCompute", BUFFER, BUFFER,
        BINDS | TRAIT_SHADER_WRITE | TRAIT_WORDS_ONLY, USE_STORAGE, USE_STORAGE},
    [GL_DISPATCH_IMAGE] = {API_GL, VERB_LAUNCH, "compute", "glDispatchCompute", IMAGE, IMAGE,
        BINDS | TRAIT_SHADER_WRITE | TRAIT_SAME_FORMAT | TRAIT_CONVERTS, USE_IMAGE, USE_IMAGE},
    [GL_DRAW] = {API_GL, VERB_LAUNCH, "draw", "glDrawArrays", IMAGE, IMAGE,
        BINDS | TRAIT_SAME_FORMAT | TRAIT_TWO_OBJECTS | TRAIT_CONVERTS, USE_FETCH, USE_FRAMEBUFFER},
    [GL_CHECK_BUFFER] = {API_GL, VERB_CHECK, "copy-buffer", "glCopyBufferSubData", BUFFER, NONE,
        BINDS, USE_BUFFER_UPDATE},
    [GL_CHECK_READ_PIXELS] = {API_GL, VERB_CHECK, "read-pixels", "glReadPixels", IMAGE, NONE,
        BINDS | TRAIT_CONVERTS, USE_FRAMEBUFFER},
    [GL_CHECK_GET_IMAGE] = {API_GL, VERB_CHECK, "get-image", "glGetTextureSubImage", IMAGE, NONE,
        TRAIT_CONVERTS, USE_TEXTURE_UPDATE},
    [GL_SIGNAL]     = {API_GL, VERB_SIGNAL, "fence",     "glFenceSync",   .sync = SYNC_GL_FENCE},
    [GL_SIGNAL_EGL] = {API_GL, VERB_SIGNAL, "egl-fence", "eglCreateSync", .sync = SYNC_EGL_FENCE},
    [GL_WAIT_DEVICE] = {API_GL, VERB_WAIT, "device", "glWaitSync", .sync = SYNC_GL_FENCE},
    [GL_WAIT_HOST] = {API_GL, VERB_WAIT, "host", "glClientWaitSync", .sync = SYNC_GL_FENCE,
        .traits = TRAIT_BLOCKS | TRAIT_NO_COMMAND},
    [GL_WAIT_HOST_FLUSH] = {API_GL, VERB_WAIT, "host-flush", "glClientWaitSync",
        .sync = SYNC_GL_FENCE, .traits = TRAIT_BLOCKS | TRAIT_NO_COMMAND | TRAIT_FLUSHES},
    [GL_WAIT_EGL_DEVICE] = {API_GL, VERB_WAIT, "device", "eglWaitSync", .sync = SYNC_EGL_FENCE},
    [GL_WAIT_EGL_HOST] = {API_GL, VERB_WAIT, "host", "eglClientWaitSync", .sync = SYNC_EGL_FENCE,
        .traits = TRAIT_BLOCKS | TRAIT_NO_COMMAND},
    [GL_WAIT_EGL_HOST_FLUSH] = {API_GL, VERB_WAIT, "host-flush", "eglClientWaitSync",
        .sync = SYNC_EGL_FENCE, .traits = TRAIT_BLOCKS | TRAIT_NO_COMMAND | TRAIT_FLUSHES},
    [GL_FLUSH]   = {API_GL, VERB_FLUSH,   NULL, "glFlush",  .traits = TRAIT_NO_COMMAND},
    [GL_FINISH]  = {API_GL, VERB_FINISH,  NULL, "glFinish",
        .traits = TRAIT_BLOCKS | TRAIT_NO_COMMAND},
    [GL_BARRIER] = {API_GL, VERB_BARRIER, NULL, "glMemoryBarrier"},
    [GL_REBIND]  = {API_GL, VERB_REBIND,  NULL, "glBindTexture", NONE, KIND_ANY},

    [CL_WRITE_BUFFER] = {API_CL, VERB_FILL, "upload", "clEnqueueWriteBuffer", NONE, BUFFER},
    [CL_FILL_BUFFER]  = {API_CL, VERB_FILL, "clear",  "clEnqueueFillBuffer",  NONE, BUFFER,
        TRAIT_UNIFORM},
    [CL_WRITE_IMAGE]  = {API_CL, VERB_FILL, "upload", "clEnqueueWriteImage",  NONE, IMAGE},
    [CL_FILL_IMAGE]   = {API_CL, VERB_FILL, "clear",  "clEnqueueFillImage",   NONE, IMAGE,
        TRAIT_UNIFORM},
    [CL_COPY_BUFFER] = {API_CL, VERB_COPY, "copy-buffer", "clEnqueueCopyBuffer", BUFFER, BUFFER},
    [CL_COPY_IMAGE]  = {API_CL, VERB_COPY, "copy-image",  "clEnqueueCopyImage",  IMAGE, IMAGE,
        TRAIT_SAME_FORMAT},
    [CL_UNPACK] = {API_CL, VERB_COPY, "unpack", "clEnqueueCopyBufferToImage", BUFFER, IMAGE},
    [CL_PACK]   = {API_CL, VERB_COPY, "pack",   "clEnqueueCopyImageToBuffer", IMAGE, BUFFER},
    [CL_LAUNCH_BUFFER] = {API_CL, VERB_LAUNCH, "kernel", "clEnqueueNDRangeKernel", BUFFER, BUFFER},
    [CL_LAUNCH_IMAGE]  = {API_CL, VERB_LAUNCH, "kernel", "clEnqueueNDRangeKernel", IMAGE, IMAGE,
        TRAIT_SAME_FORMAT | TRAIT_TWO_OBJECTS},
    [CL_CHECK_BUFFER] = {API_CL, VERB_CHECK, "copy-buffer", "clEnqueueCopyBuffer", BUFFER, NONE},
    [CL_CHECK_IMAGE]  = {API_CL, VERB_CHECK, "pack", "clEnqueueCopyImageToBuffer", IMAGE, NONE},
    [CL_ACQUIRE_HOST] = {API_CL, VERB_ACQUIRE, NULL, "clEnqueueUnmapMemObject", NONE, BUFFER,
        .bridge = BRIDGE_CL_HOST},
    [CL_RELEASE_HOST] = {API_CL, VERB_RELEASE, NULL, "clEnqueueMapBuffer", NONE, BUFFER,
        .bridge = BRIDGE_CL_HOST},
    [CL_SIGNAL_MARKER] = {API_CL, VERB_SIGNAL, "marker", "clEnqueueMarkerWithWaitList",
        .sync = SYNC_CL_EVENT},
    [CL_SIGNAL_EVENT] = {API_CL, VERB_SIGNAL, "last-command", "clRetainEvent",
        .sync = SYNC_CL_EVENT, .traits = TRAIT_NO_COMMAND},
    [CL_WAIT_BARRIER] = {API_CL, VERB_WAIT, "device", "clEnqueueBarrierWithWaitList",
        .sync = SYNC_CL_EVENT},
    [CL_WAIT_LIST] = {API_CL, VERB_WAIT, "list", "event_wait_list",
        .sync = SYNC_CL_EVENT, .traits = TRAIT_NO_COMMAND},
    [CL_WAIT_HOST] = {API_CL, VERB_WAIT, "host", "clWaitForEvents",
        .sync = SYNC_CL_EVENT, .traits = TRAIT_BLOCKS | TRAIT_NO_COMMAND | TRAIT_FLUSHES},
    [CL_FLUSH]  = {API_CL, VERB_FLUSH,  NULL, "clFlush",  .traits = TRAIT_NO_COMMAND},
    [CL_FINISH] = {API_CL, VERB_FINISH, NULL, "clFinish",
        .traits = TRAIT_BLOCKS | TRAIT_NO_COMMAND},
    [CL_STALL]  = {API_CL, VERB_STALL,  NULL, "clCreateUserEvent", .traits = TRAIT_NO_COMMAND},

    [CUDA_WRITE_BUFFER] = {API_CUDA, VERB_FILL, "upload", "cuMemcpyHtoDAsync", NONE, BUFFER},
    [CUDA_MEMSET]       = {API_CUDA, VERB_FILL, "clear",  "cuMemsetAsync",     NONE, BUFFER,
        TRAIT_UNIFORM},
    [CUDA_WRITE_IMAGE]  = {API_CUDA, VERB_FILL, "upload", "cuMemcpy3DAsync",   NONE, IMAGE},
    [CUDA_COPY_BUFFER] = {API_CUDA, VERB_COPY, "copy-buffer", "cuMemcpyDtoDAsync", BUFFER, BUFFER},
    [CUDA_COPY_IMAGE]  = {API_CUDA, VERB_COPY, "copy-image",  "cuMemcpy3DAsync",   IMAGE, IMAGE},
    [CUDA_UNPACK]      = {API_CUDA, VERB_COPY, "unpack",      "cuMemcpy3DAsync",   BUFFER, IMAGE},
    [CUDA_PACK]        = {API_CUDA, VERB_COPY, "pack",        "cuMemcpy3DAsync",   IMAGE, BUFFER},
    [CUDA_LAUNCH_BUFFER] = {API_CUDA, VERB_LAUNCH, "kernel", "cuLaunchKernel", BUFFER, BUFFER},
    [CUDA_LAUNCH_IMAGE]  = {API_CUDA, VERB_LAUNCH, "kernel", "cuLaunchKernel", IMAGE, IMAGE,
        TRAIT_SAME_FORMAT},
    [CUDA_CHECK_BUFFER] = {API_CUDA, VERB_CHECK, "copy-buffer", "cuMemcpyDtoDAsync", BUFFER, NONE},
    [CUDA_CHECK_IMAGE]  = {API_CUDA, VERB_CHECK, "pack",        "cuMemcpy3DAsync",   IMAGE, NONE},
    [CUDA_ACQUIRE_GL] = {API_CUDA, VERB_ACQUIRE, NULL, "cuGraphicsMapResources", NONE, KIND_ANY,
        .bridge = BRIDGE_CUDA_GL},
    [CUDA_RELEASE_GL] = {API_CUDA, VERB_RELEASE, NULL, "cuGraphicsUnmapResources", NONE, KIND_ANY,
        .bridge = BRIDGE_CUDA_GL},
    [CUDA_SIGNAL] = {API_CUDA, VERB_SIGNAL, NULL, "cuEventRecord", .sync = SYNC_CUDA_EVENT},
    [CUDA_WAIT_DEVICE] = {API_CUDA, VERB_WAIT, "device", "cuStreamWaitEvent",
        .sync = SYNC_CUDA_EVENT},
    [CUDA_WAIT_HOST] = {API_CUDA, VERB_WAIT, "host", "cuEventSynchronize",
        .sync = SYNC_CUDA_EVENT, .traits = TRAIT_BLOCKS | TRAIT_NO_COMMAND},
    [CUDA_FINISH] = {API_CUDA, VERB_FINISH, "stream", "cuStreamSynchronize",
        .traits = TRAIT_BLOCKS | TRAIT_NO_COMMAND},
    [CUDA_FINISH_CONTEXT] = {API_CUDA, VERB_FINISH, "context", "cuCtxSynchronize",
        .traits = TRAIT_BLOCKS | TRAIT_NO_COMMAND | TRAIT_ALL_STREAMS},
    [CUDA_STALL] = {API_CUDA, VERB_STALL, NULL, "cuLaunchHostFunc", .traits = TRAIT_NO_COMMAND},
};
// clang-format on

Action action_find(Api api, Verb verb) {
    Action action = 0;
    while (action < ACTION_COUNT && (actions[action].api != api || actions[action].verb != verb))
        action++;
    return action;
}

Action action_find_check(Api api, Kind kind) {
    for (size_t row = action_find(api, VERB_CHECK); row < ACTION_COUNT; row++)
        if (actions[row].api == api && actions[row].verb == VERB_CHECK &&
            actions[row].source == kind)
            return (Action)row;
    return ACTION_COUNT;
}
