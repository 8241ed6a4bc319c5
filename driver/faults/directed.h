/* The shapes of the faults' directed programs. In one for a fault of ordering, a producer is
 * stalled and a consumer depends on nothing but the call that the fault changes. */
#pragma once

// clang-format off
/* Far longer than the generator's stalls, so that a busy machine cannot hide the effect. */
#define STALL(timeline) timeline " stall 20ms\n"

#define BUFFER(name, more) "buffer " name " 8192 " more "\n"
#define IMAGE(name, more) "image " name " rgba8 2d 128x128 " more "\n"
#define LEVELS(name) IMAGE(name, "levels=2")
#define SUB_BUFFER BUFFER("b", "on=cl0") "view w sub-buffer b[0:64]\n"
#define LARGE(name) "buffer " name " 100000\n"

/* GL writes b by a copy and t by a draw, since a driver may finish either before it returns. */
#define GL_OBJECTS(bridge) \
    BUFFER("a", "on=gl0") BUFFER("b", bridge) IMAGE("s", "on=gl0") IMAGE("t", bridge)
#define GL_WRITES STALL("gl0") "gl0 copy a -> b\n" "gl0 launch add s -> t via=draw\n"
#define GL_TO_GL(order) \
    GL_OBJECTS("bridge=gl-gl on=gl0") GL_WRITES order "gl1 check b\n" "gl1 check t\n"
/* A driver with one queue orders two contexts by submitting at the fence, but not the host. It may
 * move a copy ahead of the stall, so this one is slow by itself. */
#define GL_PAST_GL(order) \
    "buffer a 8388608 on=gl0\n" "buffer b 8388608 bridge=cl-host\n" \
    STALL("gl0") "gl0 copy a -> b\n" order "gl1 finish\n" "host check b[8384512:8388608]\n"
#define GL_FENCE(fence, wait) "gl0 signal f via=" fence "\n" "gl0 flush\n" "gl1 wait f via=" wait "\n"

/* GL draws into a shared image, and another timeline reads it. */
#define GL_DRAWS(bridge, order, reader) \
    IMAGE("s", "on=gl0") IMAGE("t", "bridge=" bridge) \
    STALL("gl0") "gl0 launch add s -> t via=draw\n" order reader " check t\n"
#define GL_TO_HOST(order) \
    BUFFER("a", "on=gl0") BUFFER("b", "bridge=cl-host") \
    STALL("gl0") "gl0 copy a -> b\n" order "host check b\n"

#define CL_TO_CL(rest) \
    BUFFER("a", "on=cl0") BUFFER("b", "on=cl0") STALL("cl0") "cl0 fill b\n" rest
#define CL_EVENT(wait) "cl0 signal e\n" "cl0 flush\n" "cl1 wait e via=" wait "\n"
/* OpenCL writes a shared image, and GL reads it. With cl_khr_gl_event a driver orders gl0, which
 * is current, whatever the program does. */
#define CL_TO_GL(bridge, release, order, reader) \
    IMAGE("t", "on=gl0,cl0 bridge=" bridge) \
    "cl0 acquire t\n" STALL("cl0") "cl0 fill t\n" \
    "cl0 release t" release "\n" order reader " check t\n"
#define CL_EVENT_IN_GL(wait) \
    "cl0 signal e via=last-command\n" "cl0 flush\n" "gl1 wait e via=" wait "\n"

#define CUDA_TO_CUDA(rest) BUFFER("b", "on=cu0") STALL("cu0") "cu0 fill b\n" rest
#define CUDA_EVENT(wait) "cu0 signal e\n" "cu1 wait e via=" wait "\n"
#define CUDA_TO_GL \
    BUFFER("b", "bridge=cuda-gl") "cu0 acquire b\n" STALL("cu0") "cu0 fill b\n" \
    "cu0 release b\n" "gl0 check b\n"
#define CUDA_TO_EGL(order) \
    IMAGE("t", "bridge=cuda-egl") STALL("cu0") "cu0 fill t\n" order "gl0 check t\n"

#define FRAMES(layout, consumer) \
    "stream s " layout " 64x64 memory=array fifo=2 from=cu0 to=" consumer "\n" \
    "frame f s\n" "frame g s\n"
#define PRESENT(frame) "cu0 release " frame " via=present\n"

/* The steps of `turn` come between a semaphore from GL and one back to it. */
#define IMPORTED(guest, before, turn) \
    BUFFER("a", "on=gl0") BUFFER("b", "bridge=opaque-fd on=gl0," guest) before \
    "gl0 signal there via=semaphore list=b\n" guest " wait there\n" turn \
    guest " signal back via=semaphore\n"
#define GL_TAKES_BACK "gl0 wait back list=b\n" "gl0 check b\n"
#define CL_HOLDS(steps) "cl0 acquire b\n" steps "cl0 release b\n"
// clang-format on
