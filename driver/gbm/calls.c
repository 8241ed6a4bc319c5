#include "driver/gbm/calls.h"

#include "base/memory.h"
#include "driver/device/library.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

/* Not every path through GBM sets errno, so it is cleared before each call. */
static const char *errno_error(Failing failing __attribute__((unused)),
                               int code __attribute__((unused))) {
    return errno ? strerror(errno) : NULL;
}

static const char *system_error(Failing failing, int code) {
    return errno ? errno_error(failing, code) : "failed";
}

#define CALL(type, name, failing, ...)                                                             \
    static __typeof__(&(name)) entry_##name;                                                       \
    DEFINE_CALL(type, info_##name, #name, failing, errno_error,                                    \
                (errno = 0, INVOKE(entry_##name, __VA_ARGS__)), __VA_ARGS__)
#define VOID(name, ...)                                                                            \
    static __typeof__(&(name)) entry_##name;                                                       \
    DEFINE_CALL(void, info_##name, #name, FAILS_SILENTLY, errno_error,                             \
                (INVOKE(entry_##name, __VA_ARGS__), 0), __VA_ARGS__)
/* The result is a union, of which DRM uses 32 bits. */
#define HANDLE(name, ...)                                                                          \
    static __typeof__(&(name)) entry_##name;                                                       \
    DEFINE_CALL(uint32_t, info_##name, #name, FAILS_SILENTLY, errno_error,                         \
                INVOKE(entry_##name, __VA_ARGS__).u32, __VA_ARGS__)
/* A dma-buf's ioctl is to be repeated after either error, and libFuzzer's alarm causes the first.
 */
#define REPEATING(invocation)                                                                      \
    ({                                                                                             \
        Word result = 0;                                                                           \
        do {                                                                                       \
            errno = 0;                                                                             \
            result = (Word)(invocation);                                                           \
        } while (result == (Word)-1 && (errno == EINTR || errno == EAGAIN));                       \
        result;                                                                                    \
    })
#define SYSTEM(type, name, failing, ...)                                                           \
    DEFINE_CALL(type, info_##name, #name, failing, system_error,                                   \
                REPEATING(INVOKE(name, __VA_ARGS__)), __VA_ARGS__)
#include "driver/gbm/calls.def"
#undef CALL
#undef VOID
#undef HANDLE
#undef SYSTEM

bool gbm_calls_load(Error *error) {
    static const EntryPoint entries[] = {
#define CALL(type, name, ...) {#name, &entry_##name},
#define VOID(name, ...) {#name, &entry_##name},
#define HANDLE(name, ...) {#name, &entry_##name},
#define SYSTEM(...)
#include "driver/gbm/calls.def"
    };
    return library_load("libgbm.so.1", entries, COUNT_OF(entries), error);
}
