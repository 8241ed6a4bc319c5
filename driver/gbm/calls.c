#include "driver/gbm/calls.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

/* Not every path through GBM sets errno, so it is cleared before each call. */
static const char *errno_error(const Call *call, int code __attribute__((unused))) {
    return errno ? strerror(errno) : call->group == CALLS_SYSTEM ? "failed" : NULL;
}

#define INVOKE_GBM(name, entry, ...) (errno = 0, INVOKE(entry, __VA_ARGS__))
/* A dma-buf's ioctl is to be repeated after EINTR, which libFuzzer's alarm causes, and EAGAIN. */
#define INVOKE_SYSTEM(name, entry, ...)                                                            \
    ({                                                                                             \
        Word result = 0;                                                                           \
        do {                                                                                       \
            errno = 0;                                                                             \
            result = (Word)INVOKE(name, __VA_ARGS__);                                              \
        } while (result == (Word)-1 && (errno == EINTR || errno == EAGAIN));                       \
        result;                                                                                    \
    })

#define CALL_ERROR errno_error
#define CALL(group, type, name, failing, needs, kinds, ...)                                        \
    static __typeof__(&(name)) entry_##name;                                                       \
    DEFINE_CALL(CALLS_##group, type, info_##name, #name, failing, kinds, #name, &entry_##name,     \
                INVOKE_##group(name, entry_##name, __VA_ARGS__), __VA_ARGS__)
/* The result is a union, of which DRM uses 32 bits. */
#define WRAPPED(group, type, name, failing, needs, kinds, ...)                                     \
    static __typeof__(&(name)) entry_##name;                                                       \
    DEFINE_CALL(CALLS_##group, type, info_##name, #name, failing, kinds, #name, &entry_##name,     \
                INVOKE(entry_##name, __VA_ARGS__).u32, __VA_ARGS__)
#include "driver/gbm/calls.def"
