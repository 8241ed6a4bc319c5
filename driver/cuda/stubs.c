/* What stands in the tables when Fencepost is built without the CUDA Toolkit. */
#include "driver/backend/backend.h"

#if !HAVE_CUDA
static void list(Dispatch *dispatch __attribute__((unused)), Listing *listing) {
    error_set(&listing->error, 0, "this Fencepost was built without the CUDA Toolkit");
}

const Backend cuda_backend = {
    .advice = "install the Toolkit, put nvcc on the PATH, and run ninja again",
    .list = list,
};

const BridgeBackend cuda_gl_bridge = {0}, cuda_egl_bridge = {0}, egl_stream_bridge = {0};
#endif
