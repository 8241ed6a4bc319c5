#include "program/ability.h"

const char *const ability_phrases[ABILITY_COUNT] = {
    [ABILITY_NONE] = "nothing",
    [ABILITY_EGL_FENCES] = "EGL fences",
    [ABILITY_NATIVE_FENCES] = "native fences (EGL_ANDROID_native_fence_sync)",
    [ABILITY_CLEAR_TEXTURE] = "glClearTexSubImage (GL_EXT_clear_texture)",
    [ABILITY_COPY_IMAGE] = "glCopyImageSubData (OpenGL ES 3.2 or GL_EXT_copy_image)",
    [ABILITY_CL_GL_EVENT] = "cl_khr_gl_event",
    [ABILITY_GL_SYNC_FROM_CL] = "GL fences made from OpenCL events (GL_ARB_cl_event)",
    [ABILITY_CL_EVENT_FROM_EGL] = "OpenCL events made from EGL fences (cl_khr_egl_event)",
    [ABILITY_EGL_SYNC_FROM_CL] = "EGL syncs made from OpenCL events (EGL_KHR_cl_event2)",
    [ABILITY_WRITABLE_CL_EGL] = "EGLImages that OpenCL can write",
    [ABILITY_CUDA_EVENT_FROM_EGL] = "CUDA events made from EGL fences (cuEventCreateFromEGLSync)",
    [ABILITY_EGL_SYNC_FROM_CUDA] = "EGL syncs made from CUDA events (EGL_NV_cuda_event)",
    [ABILITY_GL_CONSUMER] = "an external texture as the consumer of an EGLStream",
    [ABILITY_GL_SEMAPHORES] = "semaphores in GL (GL_EXT_semaphore_fd)",
    [ABILITY_CL_IMPORT] = "Vulkan's memory and semaphores in OpenCL",
    [ABILITY_CUDA_IMPORT] = "Vulkan's memory and semaphores in CUDA",
    [ABILITY_MAPPED_IMPORT] = "a driver without semaphores, which orders imported memory by fences",
    [ABILITY_DMA_BUF_MMAP] = "dma-bufs that the host can mmap",
    [ABILITY_CL_INT64] = "64-bit integers in OpenCL kernels, which an embedded profile may lack",
    [ABILITY_CL_FLOAT] = "OpenCL kernels that round floats to nearest",
    [ABILITY_READ_WRITE_IMAGES] = "read_write images in OpenCL kernels",
    [ABILITY_OUT_OF_ORDER] = "out-of-order OpenCL queues",
    [ABILITY_3D_WRITES] = "OpenCL kernels that write 3D images (cl_khr_3d_image_writes)",
    [ABILITY_GL_SHAPES] =
        "glCopyImageSubData and desktop GL's sizes, for shapes and levels in OpenGL ES",
};
