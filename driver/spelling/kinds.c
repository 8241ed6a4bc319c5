#include "driver/spelling/kinds.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#define HANDLE(type, noun)                                                                         \
    { type, noun, sizeof(void *), false }
#define NARROW(type, kind)                                                                         \
    { type, kind, sizeof(uint32_t), true }
#define WIDE(type, kind)                                                                           \
    { type, kind, sizeof(uint64_t), true }

static const TypeInfo types[] = {
    NARROW("int", NULL),
    NARROW("unsigned", NULL),
    NARROW("uint32_t", NULL),
    HANDLE("void *", "pointer"),
    HANDLE("const void *", "pointer"),
    HANDLE("const char *", "string"),

    NARROW("GLint", NULL),
    NARROW("GLuint", NULL),
    NARROW("GLsizei", NULL),
    NARROW("GLenum", "GL"),
    NARROW("GLboolean", "GL-truth"),
    HANDLE("GLsync", "fence"),
    HANDLE("GLeglImageOES", "image"),
    NARROW("EGLint", NULL),
    NARROW("EGLenum", "EGL"),
    NARROW("EGLBoolean", "EGL-truth"),
    WIDE("EGLTime", "EGL-time"),
    HANDLE("EGLDisplay", "display"),
    HANDLE("EGLContext", "context"),
    HANDLE("EGLConfig", "config"),
    HANDLE("EGLSurface", "surface"),
    HANDLE("EGLSync", "fence"),
    HANDLE("EGLSyncKHR", "fence"),
    HANDLE("EGLImage", "image"),
    HANDLE("EGLImageKHR", "image"),
    HANDLE("EGLStreamKHR", "egl_stream"),
    HANDLE("EGLClientBuffer", "client-buffer"),
    HANDLE("const EGLint *", "EGL-list"),
    HANDLE("const EGLAttrib *", "EGL-list"),

    NARROW("cl_int", NULL),
    NARROW("cl_uint", NULL),
    NARROW("cl_bool", "CL-truth"),
    NARROW("cl_GLuint", NULL),
    NARROW("cl_GLenum", "GL"),
    NARROW("cl_gl_object_type", NULL),
    NARROW("cl_buffer_create_type", NULL),
    WIDE("cl_mem_flags", "CL-memory"),
    WIDE("cl_map_flags", "CL-map"),
    WIDE("cl_command_queue_properties", "CL-queue"),
    HANDLE("cl_platform_id", "platform"),
    HANDLE("cl_device_id", "device"),
    HANDLE("cl_context", "context"),
    HANDLE("struct _cl_context *", "context"),
    HANDLE("cl_command_queue", "queue"),
    HANDLE("cl_mem", "mem"),
    HANDLE("cl_event", "event"),
    HANDLE("struct _cl_event *", "event"),
    HANDLE("cl_program", "program"),
    HANDLE("cl_kernel", "kernel"),
    HANDLE("cl_GLsync", "fence"),
    HANDLE("CLeglSyncKHR", "fence"),
    HANDLE("CLeglDisplayKHR", "display"),
    HANDLE("CLeglImageKHR", "image"),
    HANDLE("ClSemaphore", "semaphore"),
    HANDLE("ClBuildNotify", "function"),
    HANDLE("ClContextNotify", "function"),
    HANDLE("ClMemoryNotify", "function"),
    HANDLE("const cl_context_properties *", "CL-list"),
    HANDLE("const cl_ulong *", "CL-list"),
    HANDLE("const size_t *", "triple"),

    NARROW("CUdevice", NULL),
    HANDLE("CUcontext", "context"),
    HANDLE("CUstream", "stream"),
    HANDLE("CUevent", "event"),
    HANDLE("CUarray", "array"),
    WIDE("CUdeviceptr", "address"),
    HANDLE("CUmodule", "module"),
    HANDLE("CUfunction", "kernel"),
    HANDLE("CUhostFn", "function"),
    HANDLE("CUgraphicsResource", "resource"),
    WIDE("CUsurfObject", "surface"),
    HANDLE("CUmipmappedArray", "levels"),
    HANDLE("CUexternalMemory", "memory"),
    HANDLE("CUexternalSemaphore", "semaphore"),
    HANDLE("CUeglStreamConnection", "connection"),

    HANDLE("VkInstance", "instance"),
    HANDLE("VkPhysicalDevice", "device"),
    HANDLE("VkDevice", "device"),
    HANDLE("VkDeviceMemory", "memory"),
    HANDLE("VkBuffer", "buffer"),
    HANDLE("VkImage", "image"),
    HANDLE("VkSemaphore", "semaphore"),
    HANDLE("struct gbm_bo *", "bo"),
    HANDLE("struct gbm_device *", "device"),
};

/* The kinds of a call's first arguments, with _ where the type says enough; and after =, that of
 * its result. A name stands for every call that starts with it, so the longer one comes first. */
static const struct {
    const char *call, *kinds;
} calls[] = {
    {"eglClientWaitSync", "_ _ EGL-flush = EGL"},
    {"glAttachShader", "program shader"},
    {"glBindBufferBase", "_ _ buffer"},
    {"glBindBuffer", "_ buffer"},
    {"glBindFramebuffer", "_ framebuffer"},
    {"glBindImageTexture", "_ texture"},
    {"glBindRenderbuffer", "_ renderbuffer"},
    {"glBindTexture", "_ texture"},
    {"glBindVertexArray", "vertex_array"},
    {"glBlitFramebuffer", "_ _ _ _ _ _ _ _ GL-buffers"},
    {"glBufferStorageMem", "_ _ memory"},
    {"glBufferStorage", "_ _ _ GL-map"},
    {"glClampColor", "_ GL-truth"},
    {"glClearBufferfv", "_ _ floats"},
    {"glClearBufferiv", "_ _ color"},
    {"glClearBufferuiv", "_ _ color"},
    {"glClearTexSubImage", "texture"},
    {"glClientWaitSync", "_ GL-flush"},
    {"glCompileShader", "shader"},
    {"glCopyImageSubData", "texture _ _ _ _ _ texture"},
    {"glCreateMemoryObjects", "_ +memory[0]"},
    {"glCreateProgram", "= program"},
    {"glCreateShader", "= shader"},
    {"glDeleteBuffers", "_ buffer[0]"},
    {"glDeleteMemoryObjects", "_ memory[0]"},
    {"glDeleteRenderbuffers", "_ renderbuffer[0]"},
    {"glDeleteSemaphores", "_ semaphore[0]"},
    {"glDeleteShader", "shader"},
    {"glDeleteProgram", "program"},
    {"glDeleteTextures", "_ texture[0]"},
    {"glEGLImageTargetTexStorage", "_ _ EGL-list"},
    {"glFramebufferRenderbuffer", "_ _ _ renderbuffer"},
    {"glFramebufferTextureLayer", "_ _ texture"},
    {"glFramebufferTexture", "_ _ _ texture"},
    {"glGenBuffers", "_ +buffer[0]"},
    {"glGenFramebuffers", "_ +framebuffer[0]"},
    {"glGenRenderbuffers", "_ +renderbuffer[0]"},
    {"glGenSemaphores", "_ +semaphore[0]"},
    {"glGenTextures", "_ +texture[0]"},
    {"glGenVertexArrays", "_ +vertex_array[0]"},
    {"glGetProgramInfoLog", "program _ _ pointer"},
    {"glGetProgram", "program"},
    {"glGetShaderInfoLog", "shader _ _ pointer"},
    {"glGetShader", "shader"},
    {"glGetTextureSubImage", "texture"},
    {"glImportMemoryFd", "memory"},
    {"glImportSemaphoreFd", "semaphore"},
    {"glLinkProgram", "program"},
    {"glMapBufferRange", "_ _ _ GL-map = mapping"},
    {"glMemoryBarrier", "GL-barrier"},
    {"glMemoryObjectParameter", "memory _ &"},
    {"glShaderSource", "shader _ string[1]"},
    {"glSignalSemaphore", "semaphore _ buffer[1] _ texture[3] GL[3]"},
    {"glTexBufferRange", "_ _ buffer"},
    {"glTexImage", "_ _ GL"},
    {"glTexParameteri", "_ _ GL-parameter"},
    {"glTexStorageMem2D", "_ _ _ _ _ memory"},
    {"glTextureView", "texture _ texture"},
    {"glUniform4ui", "_ _ bits bits"},
    {"glUseProgram", "program"},
    {"glWaitSemaphore", "semaphore _ buffer[1] _ texture[3] GL[3]"},
    {"glWaitSync", "_ _ GL-time"},
    {"glXCreateContextAttribs", "display config context _ GLX-list = context"},
    {"glXMakeContextCurrent", "display _ _ context"},

    {"clCreateFromEGLImage", "_ _ _ _ CL-list"},
    {"clCreateFromGLBuffer", "_ _ buffer"},
    {"clCreateFromGLRenderbuffer", "_ _ renderbuffer"},
    {"clCreateFromGLTexture", "_ _ _ _ texture"},
    {"clCreateProgramWithSource", "_ _ string[1]"},
    {"clCreateSubBuffer", "_ _ CL sub-buffer"},
    {"clEnqueueFillImage", "_ _ color"},
    {"clEnqueueMapBuffer", "= mapping"},
    {"clEnqueueMapImage", "= mapping"},
    {"clEnqueueNDRangeKernel", "_ _ _ [2] [2] [2]"},
    {"clGetProgramBuildInfo", "_ _ _ _ pointer"},
    {"clSetKernelArg", "_ _ _ kernel-argument"},

    {"cuEGLStreamConsumerAcquireFrame", "&connection _ &stream"},
    {"cuEGLStreamConsumerDisconnect", "&connection"},
    {"cuEGLStreamConsumerReleaseFrame", "&connection _ &stream"},
    {"cuEGLStreamProducerDisconnect", "&connection"},
    {"cuEGLStreamProducerPresentFrame", "&connection by-value &stream"},
    {"cuEGLStreamProducerReturnFrame", "&connection _ &stream"},
    {"cuEventCreateFromEGLSync", "_ _ CU-event"},
    {"cuEventCreate", "_ CU-event"},
    {"cuGraphicsGLRegisterBuffer", "_ buffer CU-register"},
    {"cuGraphicsGLRegisterImage", "_ texture GL CU-register"},
    {"cuGraphicsMapResources", "_ resource[0]"},
    {"cuGraphicsResourceSetMapFlags", "_ CU-map"},
    {"cuGraphicsUnmapResources", "_ resource[0]"},
    {"cuLaunchKernel", "_ _ _ _ _ _ _ _ _ launch"},
    {"cuMemHostAlloc", "+pinned _ CU-host"},
    {"cuMemsetD", "_ bits"},
    {"cuModuleLoadData", "_ string"},
    {"cuSignalExternalSemaphores", "semaphore[2]"},
    {"cuStreamCreate", "_ CU-stream"},
    {"cuWaitExternalSemaphores", "semaphore[2]"},

    {"gbm_bo_map", "_ _ _ _ _ GBM-transfer _ +map = mapping"},
    {"gbm_bo_unmap", "_ map"},
    {"ioctl", "_ bits"},
    {"vkMapMemory", "_ _ _ _ _ +mapping"},
};

TypeInfo kinds_type(const char *name) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(types[i].name, name) == 0)
            return types[i];
    return (TypeInfo){name, NULL, sizeof(Word), !strchr(name, '*')};
}

static Term term_at(const char *list, const char *separators, size_t index) {
    Term term;
    for (list += strspn(list, " "); index && *list; index--) {
        list += strcspn(list, separators);
        list += strspn(list, ", ");
    }
    snprintf(term.text, sizeof term.text, "%.*s", (int)strcspn(list, separators), list);
    return term;
}

Term kinds_argument_type(const Call *call, size_t index) {
    return term_at(call->argument_types, ",", index);
}

Term kinds_argument(const Call *call, size_t index) {
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (!string_starts_with(call->name, calls[i].call))
            continue;
        const char *result = strchr(calls[i].kinds, '=');
        if (index == call->count)
            return term_at(result ? result + 1 : "", " ", 0);
        Term term = term_at(calls[i].kinds, " =", index);
        return strcmp(term.text, "_") == 0 ? (Term){""} : term;
    }
    return (Term){""};
}
