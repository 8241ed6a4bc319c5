#if HAVE_CUDA
#include "driver/cuda/calls.h"

#include "driver/dispatch/error_names.h"

#define CALL_ERROR cuda_error
#define CALL LOADED_CALL
#include "driver/cuda/calls.def"

const char *cuda_error(const Call *call __attribute__((unused)), int code) {
    const char *name = NULL;
    return entry_cuGetErrorName(code, &name) == CUDA_SUCCESS ? name : error_name(NULL, 0, code);
}
#endif
