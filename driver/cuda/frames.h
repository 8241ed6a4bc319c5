/* The frames that CUDA gives for EGLImages and streams. */
#pragma once

#include "driver/cuda/egl_calls.h"

/* One plane of a frame, as steps use it. Chroma planes have half the first plane's pitch. */
CudaObject cuda_plane_of(const CUeglFrame *frame, uint32_t plane);
/* The same in a dry run, where a frame is a variable and its kind has to be foreseen. */
CudaObject cuda_scripted_plane(Dispatch *dispatch, const CUeglFrame *frame, uint32_t plane,
                               bool pitched);
/* Has the exported file check that, and the frame's shape and texels. `colors` ends the name of its
 * CUeglColorFormat, and is "MAX" for any. */
void cuda_script_frame_check(Dispatch *dispatch, const CUeglFrame *frame, const Object *first_plane,
                             uint32_t planes, bool pitched, const char *colors);
/* Whether the frame's first plane has the image's size and texels. */
bool cuda_frame_fits(const CUeglFrame *frame, uint32_t width, uint32_t height, Format format);
