/* What stands in the tables when Fencepost is built without the CUDA Toolkit. */
#include "driver/backend/backend.h"

#if !HAVE_CUDA
static void list(Dispatch *dispatch __attribute__((unused)), Listing *listing) {
    error_set(&listing->error, 0, "this Fencepost was built without the CUDA Toolkit");
}

const Backend backend_CUDA = {
    .advice = "install the Toolkit, put nvcc on the PATH, and run ninja again",
    .list = list,
};

const BridgeBackend bridge_CUDA_GL = {0}, bridge_CUDA_EGL = {0}, bridge_EGL_STREAM = {0};
#endif
