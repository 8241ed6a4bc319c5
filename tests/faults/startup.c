/* Drivers that fail at what they advertise, mostly as they start.
 *
 *   sibling-crashes, sibling-refused, sibling-hangs   every glEGLImageTargetTexStorageEXT
 *   rg16-sibling-crashes, rg16-sibling-refused        only for that format
 *   fence-refused                                     every eglCreateSync
 *   context-crashes, context-refused                  every clCreateContext
 *   context-crashes-in-a-worker                       the first that a fuzzing worker makes
 *   imported-buffer-crashes                           every glBufferStorageMemEXT
 *   exact-import-crashes                              one that the real driver refuses
 *   wrong-bytes-in-a-probe                            a shared buffer is misread, in a discovery
 * only gl-buffer-refused                                 every clCreateFromGLBuffer
 */
#include "tests/faults/faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_gl.h>
#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#define REAL_GL(name) ((__typeof__(name))eglGetProcAddress(#name))

static void crash(void) {
    static volatile int *volatile nowhere;
    *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

static bool mark(const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file >= 0 && close(file) == 0;
}

/* A campaign makes this file once its discovery is over. */
static bool is_after_discovery(void) {
    return access("out/summary.json", F_OK) == 0;
}

static void make_sibling(GLenum target, GLeglImageOES image, const GLint *attributes) {
    GLint format = 0;
    if (fault_is("sibling-hangs")) {
        mark("hanging");
        for (;;)
            pause();
    }
    if (!fault_is("sibling-refused"))
        REAL_GL(glEGLImageTargetTexStorageEXT)(target, image, attributes);
    glGetTexLevelParameteriv(target, 0, GL_TEXTURE_INTERNAL_FORMAT, &format);
    if (fault_is("sibling-crashes") || (fault_is("rg16-sibling-crashes") && format == GL_RG16))
        crash();
    if (fault_is("sibling-refused") || (fault_is("rg16-sibling-refused") && format == GL_RG16))
        REAL_GL(glEGLImageTargetTexStorageEXT)(target, NULL, attributes);
}

static EGLSync refuse_fence(EGLDisplay display, EGLenum type __attribute__((unused)),
                            const EGLAttrib *attributes) {
    return REAL_GL(eglCreateSync)(display, 0, attributes);
}

static void import_buffer(GLenum target, GLsizeiptr size, GLuint memory, GLuint64 offset) {
    REAL_GL(glBufferStorageMemEXT)(target, size, memory, offset);
    if (fault_is("imported-buffer-crashes") || glGetError() == GL_OUT_OF_MEMORY)
        crash();
}

static void misread(GLenum target, GLintptr offset, GLsizeiptr size, void *bytes) {
    REAL_GL(glGetBufferSubData)(target, offset, size, bytes);
    *(uint8_t *)bytes ^= !is_after_discovery();
}

__attribute__((constructor)) static void plant(void) {
    const char *fault = getenv("FENCEPOST_FAULT");
    if (fault && strstr(fault, "sibling-"))
        glEGLImageTargetTexStorageEXT = make_sibling;
    if (fault_is("fence-refused"))
        eglCreateSync = refuse_fence;
    if (fault_is("imported-buffer-crashes") || fault_is("exact-import-crashes"))
        glBufferStorageMemEXT = import_buffer;
    if (fault_is("wrong-bytes-in-a-probe"))
        glGetBufferSubData = misread;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                           void *data, cl_int *status) {
    if (fault_is("context-crashes") ||
        (fault_is("context-crashes-in-a-worker") && is_after_discovery() && mark("struck")))
        crash();
    if (!fault_is("context-refused"))
        return REAL(clCreateContext)(properties, count, devices, notify, data, status);
    *status = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint buffer,
                            cl_int *status) {
    if (!fault_is("gl-buffer-refused"))
        return REAL(clCreateFromGLBuffer)(context, flags, buffer, status);
    *status = CL_INVALID_GL_OBJECT;
    return NULL;
}

/* Start-up may take over a minute, so while a worker hangs its supervisor's clock runs fast. */
int clock_gettime(clockid_t clock, struct timespec *now) {
    static time_t gained;
    int status = REAL(clock_gettime)(clock, now);
    int error = errno;
    if (clock == CLOCK_MONOTONIC && strcmp(program_invocation_short_name, "fencepost") == 0) {
        gained += access("hanging", F_OK) == 0 && access("out", F_OK) != 0;
        now->tv_sec += gained;
    }
    errno = error;
    return status;
}

/* A killed worker needs real time to go. */
int kill(pid_t process, int number) {
    if (number == SIGKILL)
        unlink("hanging");
    return REAL(kill)(process, number);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
