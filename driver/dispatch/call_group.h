/* Each driver call belongs to one group: the calls of one API that are looked up together. */
#pragma once

#include "program/bridge.h"

/* X(name, API, title in reports, library). The calls that no timeline's API has are the host's. */
#define CALL_GROUPS(X)                                                                             \
    X(GL, GL, "OpenGL", NULL) /* libepoxy finds these two */                                       \
    X(EGL, GL, "EGL", NULL)                                                                        \
    X(CL, CL, "OpenCL", "libOpenCL.so.1")                                                          \
    X(CL_3, CL, "OpenCL", "libOpenCL.so.1")  /* OpenCL 3.0, which an older loader lacks */         \
    X(CL_GL, CL, "OpenCL", "libOpenCL.so.1") /* a vendor's own library may lack them */            \
    X(CL_EXTENSION, CL, "OpenCL", NULL)      /* from the platform, one at a time */                \
    X(CL_EXTERNAL, CL, "OpenCL", NULL)       /* from the platform, all or none */                  \
    X(CUDA, CUDA, "CUDA", "libcuda.so.1")                                                          \
    X(CUDA_EXTERNAL, CUDA, "CUDA", "libcuda.so.1")                                                 \
    X(CUDA_EGL, CUDA, "CUDA", "libcuda.so.1") /* a driver may lack any of them */                  \
    X(VULKAN, HOST, "Vulkan", "libvulkan.so.1")                                                    \
    X(VULKAN_DEVICE, HOST, "Vulkan", NULL) /* from the device */                                   \
    X(GBM, HOST, "GBM and DRM", "libgbm.so.1")                                                     \
    X(SYSTEM, HOST, "GBM and DRM", NULL)                                                           \
    X(GLX, GL, "GLX", "libGL.so.1")                                                                \
    X(XLIB, GL, "Xlib", "libX11.so.6")

#define AS_CALL_GROUP(name, ...) CALLS_##name,
typedef enum { CALL_GROUPS(AS_CALL_GROUP) CALL_GROUP_COUNT } CallGroup;

typedef struct {
    Api api;
    const char *title, *library;
} CallGroupInfo;

extern const CallGroupInfo call_groups[CALL_GROUP_COUNT];
