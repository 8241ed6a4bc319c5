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
    HANDLE("ClEventNotify", "function"),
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
    WIDE("CUtexObject", "sampler"),
    HANDLE("CUgraph", "graph"),
    HANDLE("CUgraphExec", "executable"),
    NARROW("CUstreamCaptureMode", "CU-capture"),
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
    const char *result = strchr(call->kinds, '=');
    if (index == call->count)
        return term_at(result ? result + 1 : "", " ", 0);
    Term term = term_at(call->kinds, " =", index);
    return strcmp(term.text, "_") == 0 ? (Term){""} : term;
}
