#if HAVE_CUDA
#include "driver/cuda/calls.h"

#include "base/memory.h"
#include "driver/device/library.h"
#include "driver/dispatch/error_names.h"

#define CUDA(name, ...)                                                                            \
    static __typeof__(&(name)) entry_##name;                                                       \
    DEFINE_CALL(CUresult, info_##name, #name, FAILS_STATUS, cuda_error,                            \
                INVOKE(entry_##name, __VA_ARGS__), __VA_ARGS__)
#include "driver/cuda/calls.def"
#undef CUDA

const char *cuda_error(Failing failing __attribute__((unused)), int code) {
    const char *name = NULL;
    return entry_cuGetErrorName(code, &name) == CUDA_SUCCESS ? name : error_name(NULL, 0, code);
}

bool cuda_calls_load(Error *error) {
    /* QUOTE gives the versioned symbol that cuda.h maps each name to. */
    static const EntryPoint entries[] = {
#define CUDA(name, ...) {QUOTE(name), &entry_##name},
#include "driver/cuda/calls.def"
    };
    return library_load("libcuda.so.1", entries, COUNT_OF(entries), error);
}

const void *cuda_calls_address(void) {
    return (const void *)entry_cuDriverGetVersion;
}
#endif
