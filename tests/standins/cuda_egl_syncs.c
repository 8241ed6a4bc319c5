/* A stand-in for the two calls that link CUDA's events with EGL's syncs, which only Tegra's drivers
 * have: cuEventCreateFromEGLSync, and eglCreateSync with EGL_SYNC_CUDA_EVENT_NV. Preload it over
 * NVIDIA's driver. Each waits for what the specification says and no more, and misuse is refused.
 * GL has no way to wait for CUDA on the device here, so that wait blocks the host. */
#if HAVE_CUDA
#include "tests/faults/lock.h"

#include <epoxy/egl.h>

#include <cudaEGL.h>
#include <dlfcn.h>
#include <stdlib.h>

#define STRING_OF(name) #name
#define CUDA_SYMBOL(name) ((__typeof__(&(name)))find("libcuda.so.1", STRING_OF(name)))
#define EGL_SYMBOL(name) ((__typeof__(epoxy_##name))find("libEGL.so.1", #name))

static void *find(const char *library, const char *name) {
    return dlsym(dlopen(library, RTLD_NOW), name);
}

typedef enum { RECORDED, FENCE, EVENT_FROM_SYNC, SYNC_FROM_EVENT } Role;

/* Used on one thread, as Fencepost uses these calls. */
typedef struct Entry {
    struct Entry *next;
    Role role;
    CUevent event;
    EGLDisplay display;
    EGLSync sync;     /* of a FENCE; of an EVENT_FROM_SYNC, until it is destroyed */
    CUevent snapshot; /* what the event of a SYNC_FROM_EVENT held */
} Entry;

static Entry *entries;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Thread_local EGLint pending_error = EGL_SUCCESS;

static Entry *add(Entry entry) {
    HOLD_TO_END_OF_BLOCK(lock);
    entry.next = entries;
    entries = malloc(sizeof entry);
    if (!entries)
        abort();
    *entries = entry;
    return entries;
}

static void drop(Entry *entry) {
    HOLD_TO_END_OF_BLOCK(lock);
    Entry **link = &entries;
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    free(entry);
}

static Entry *with_event(Role role, CUevent event) {
    HOLD_TO_END_OF_BLOCK(lock);
    Entry *entry = entries;
    while (entry && (entry->role != role || entry->event != event))
        entry = entry->next;
    return entry;
}

static Entry *with_sync(EGLSync sync) {
    HOLD_TO_END_OF_BLOCK(lock);
    Entry *entry = entries;
    while (entry && (entry->role != FENCE || entry->sync != sync))
        entry = entry->next;
    return entry;
}

static Entry *as_our_sync(EGLSync sync) {
    HOLD_TO_END_OF_BLOCK(lock);
    Entry *entry = entries;
    while (entry && (entry->role != SYNC_FROM_EVENT || entry != sync))
        entry = entry->next;
    return entry;
}

static void CUDA_CB await_fence(void *data) {
    const Entry *entry = data;
    EGL_SYMBOL(eglClientWaitSync)(entry->display, entry->sync, 0, EGL_FOREVER);
}

/* A new event that follows the given one, or else the entry's fence, and nothing more. */
static CUresult make_event(CUevent *made, CUevent after, Entry *fenced) {
    CUstream stream = NULL;
    CUresult result = CUDA_SYMBOL(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING);
    if (result)
        return result;
    result = after ? CUDA_SYMBOL(cuStreamWaitEvent)(stream, after, 0)
                   : CUDA_SYMBOL(cuLaunchHostFunc)(stream, await_fence, fenced);
    result = result ? result : CUDA_SYMBOL(cuEventCreate)(made, CU_EVENT_DISABLE_TIMING);
    result = result ? result : CUDA_SYMBOL(cuEventRecord)(*made, stream);
    CUDA_SYMBOL(cuStreamDestroy)(stream);
    return result;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuEventCreateFromEGLSync(CUevent *event, EGLSyncKHR sync, unsigned flags) {
    if (flags & ~(unsigned)CU_EVENT_BLOCKING_SYNC)
        return CUDA_ERROR_INVALID_VALUE;
    Entry *fence = with_sync(sync);
    if (!fence)
        return CUDA_ERROR_INVALID_HANDLE;
    Entry *entry = add((Entry){.role = EVENT_FROM_SYNC, .display = fence->display, .sync = sync});
    CUresult result = make_event(&entry->event, NULL, entry);
    *event = entry->event;
    return result;
}

static bool is_orphan(CUevent event) {
    const Entry *entry = with_event(EVENT_FROM_SYNC, event);
    return entry && !entry->sync;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    if (with_event(EVENT_FROM_SYNC, event))
        return CUDA_ERROR_NOT_SUPPORTED;
    if (!with_event(RECORDED, event))
        add((Entry){.role = RECORDED, .event = event});
    return CUDA_SYMBOL(cuEventRecord)(event, stream);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return is_orphan(event) ? CUDA_ERROR_INVALID_HANDLE
                            : CUDA_SYMBOL(cuStreamWaitEvent)(stream, event, flags);
}

CUresult cuEventDestroy(CUevent event) {
    if (with_event(SYNC_FROM_EVENT, event))
        return CUDA_ERROR_ILLEGAL_STATE;
    Entry *entry = with_event(EVENT_FROM_SYNC, event);
    if (entry)
        CUDA_SYMBOL(cuEventSynchronize)(event);
    entry = entry ? entry : with_event(RECORDED, event);
    if (entry)
        drop(entry);
    return CUDA_SYMBOL(cuEventDestroy)(event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static EGLSync error_set(EGLint error) {
    pending_error = error;
    return EGL_NO_SYNC;
}

static EGLint get_error(void) {
    EGLint error = pending_error;
    pending_error = EGL_SUCCESS;
    return error == EGL_SUCCESS ? EGL_SYMBOL(eglGetError)() : error;
}

static EGLSync create_sync(EGLDisplay display, EGLenum type, const EGLAttrib *attributes) {
    if (type != EGL_SYNC_CUDA_EVENT_NV) {
        EGLSync sync = EGL_SYMBOL(eglCreateSync)(display, type, attributes);
        if (sync && type == EGL_SYNC_FENCE)
            add((Entry){.role = FENCE, .display = display, .sync = sync});
        return sync;
    }
    if (!attributes || attributes[0] != EGL_CUDA_EVENT_HANDLE_NV || !attributes[1] ||
        attributes[2] != EGL_NONE)
        return error_set(EGL_BAD_ATTRIBUTE);
    Entry entry = {.role = SYNC_FROM_EVENT, .event = *(CUevent *)attributes[1], .display = display};
    if (!with_event(RECORDED, entry.event) || make_event(&entry.snapshot, entry.event, NULL))
        return error_set(EGL_BAD_ATTRIBUTE);
    return add(entry);
}

static EGLint wait_on_host(EGLDisplay display, EGLSync sync, EGLint flags, EGLTime timeout) {
    const Entry *entry = as_our_sync(sync);
    if (!entry)
        return EGL_SYMBOL(eglClientWaitSync)(display, sync, flags, timeout);
    if (display == entry->display && !CUDA_SYMBOL(cuEventSynchronize)(entry->snapshot))
        return EGL_CONDITION_SATISFIED;
    error_set(EGL_BAD_PARAMETER);
    return EGL_FALSE;
}

static EGLBoolean wait_on_device(EGLDisplay display, EGLSync sync, EGLint flags) {
    if (!as_our_sync(sync))
        return EGL_SYMBOL(eglWaitSync)(display, sync, flags);
    if (!flags && EGL_SYMBOL(eglGetCurrentContext)())
        return wait_on_host(display, sync, 0, EGL_FOREVER) == EGL_CONDITION_SATISFIED;
    error_set(flags ? EGL_BAD_PARAMETER : EGL_BAD_MATCH);
    return EGL_FALSE;
}

static EGLBoolean destroy_sync(EGLDisplay display, EGLSync sync) {
    Entry *ours = as_our_sync(sync);
    if (ours) {
        CUDA_SYMBOL(cuEventDestroy)(ours->snapshot);
        drop(ours);
        return EGL_TRUE;
    }
    HOLD_TO_END_OF_BLOCK(lock);
    for (Entry *entry = entries; entry; entry = entry->next) {
        if (entry->role == EVENT_FROM_SYNC && entry->sync == sync) {
            CUDA_SYMBOL(cuEventSynchronize)(entry->event);
            entry->sync = NULL;
        }
    }
    Entry *fence = with_sync(sync);
    if (fence)
        drop(fence);
    return EGL_SYMBOL(eglDestroySync)(display, sync);
}

__attribute__((constructor)) static void install(void) {
    eglGetError = get_error;
    eglCreateSync = create_sync;
    eglClientWaitSync = wait_on_host;
    eglWaitSync = wait_on_device;
    eglDestroySync = destroy_sync;
}
#endif
