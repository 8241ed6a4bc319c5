/* A stand-in for EGL_ANDROID_native_fence_sync, over ordinary EGL fences. Preload
 * build/tests/native-fences-standin.so. A fence's descriptor is given out only once the fence has
 * signalled, so this tests the calls and who owns each descriptor, and not their ordering. */
#include "tests/faults/lock.h"

#include <epoxy/egl.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name))eglGetProcAddress(#name))

enum { MAX_NATIVE = 4096 };

static struct {
    EGLSync sync;
    int imported; /* the descriptor that it owns, or -1 */
} natives[MAX_NATIVE];
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static size_t place_of(EGLSync sync) {
    HOLD_TO_END_OF_BLOCK(lock);
    size_t i = 0;
    while (i < MAX_NATIVE && natives[i].sync != sync)
        i++;
    return i;
}

static const char *query_string(EGLDisplay display, EGLint name) {
    static _Thread_local char extended[1 << 13];
    const char *real = REAL(eglQueryString)(display, name);
    if (!real || !display || name != EGL_EXTENSIONS)
        return real;
    snprintf(extended, sizeof extended, "EGL_ANDROID_native_fence_sync %s", real);
    return extended;
}

static EGLSync create_sync(EGLDisplay display, EGLenum type, const EGLAttrib *attributes) {
    if (type != EGL_SYNC_NATIVE_FENCE_ANDROID)
        return REAL(eglCreateSync)(display, type, attributes);
    bool imports = attributes && attributes[0] == EGL_SYNC_NATIVE_FENCE_FD_ANDROID;
    HOLD_TO_END_OF_BLOCK(lock);
    size_t i = place_of(EGL_NO_SYNC);
    if (i == MAX_NATIVE || (imports && fcntl((int)attributes[1], F_GETFD) < 0))
        return EGL_NO_SYNC;
    natives[i].imported = imports ? (int)attributes[1] : -1;
    natives[i].sync = REAL(eglCreateSync)(display, EGL_SYNC_FENCE, NULL);
    return natives[i].sync;
}

static EGLint duplicate(EGLDisplay display, EGLSyncKHR sync) {
    if (!sync || place_of(sync) == MAX_NATIVE ||
        REAL(eglClientWaitSync)(display, sync, 0, EGL_FOREVER) != EGL_CONDITION_SATISFIED)
        return EGL_NO_NATIVE_FENCE_FD_ANDROID;
    return eventfd(1, EFD_CLOEXEC);
}

static EGLBoolean destroy_sync(EGLDisplay display, EGLSync sync) {
    HOLD_TO_END_OF_BLOCK(lock);
    size_t i = sync ? place_of(sync) : MAX_NATIVE;
    if (i < MAX_NATIVE) {
        if (natives[i].imported >= 0 && close(natives[i].imported) != 0) {
            fputs("stand-in: the caller closed a descriptor that a sync had taken over\n", stderr);
            abort();
        }
        natives[i].sync = EGL_NO_SYNC;
    }
    return REAL(eglDestroySync)(display, sync);
}

__attribute__((constructor)) static void plant(void) {
    eglQueryString = query_string;
    eglCreateSync = create_sync;
    eglDupNativeFenceFDANDROID = duplicate;
    eglDestroySync = destroy_sync;
}
