#if HAVE_CUDA
#include "driver/cuda/egl_calls.h"

/* A time-out in the return of a frame is a result, and no failure. */
static const char *egl_call_error(const Call *call, int code) {
    bool is_return = call == &info_cuEGLStreamProducerReturnFrame;
    return is_return && code == CUDA_ERROR_LAUNCH_TIMEOUT ? NULL : cuda_error(call, code);
}

#define CALL_ERROR egl_call_error
#define OPTIONAL_CALL(info, name, entry, failing, kinds, invocation, ...)                          \
    DEFINE_CALL(CALLS_CUDA_EGL, CUresult, info, name, failing, kinds, name, &(entry),              \
                ((entry) ? (invocation) : CUDA_ERROR_NOT_SUPPORTED), __VA_ARGS__)
#define CALL(group, type, name, failing, needs, kinds, ...)                                        \
    static __typeof__(&(name)) entry_##name;                                                       \
    OPTIONAL_CALL(info_##name, #name, entry_##name, failing, kinds,                                \
                  INVOKE(entry_##name, __VA_ARGS__), __VA_ARGS__)
/* The dispatcher passes words, so the frame to present comes by address. */
#define WRAPPED(group, type, name, failing, needs, kinds, Connection, Frame, Stream)               \
    static __typeof__(&(name)) entry_##name;                                                       \
    OPTIONAL_CALL(                                                                                 \
        info_##name, #name, entry_##name, failing, kinds,                                          \
        entry_##name((Connection)arguments[0], *(Frame)arguments[1], (Stream)arguments[2]),        \
        Connection, Frame, Stream)
#include "driver/cuda/egl_calls.def"

void cuda_egl_calls_load(void) {
    for (const Call *call = first_call; call < end_of_calls; call++)
        if (call->group == CALLS_CUDA_EGL)
            library_load_call(call, NULL);
}
#endif
