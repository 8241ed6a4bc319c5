/* A stand-in for a driver with cl_khr_gl_sharing, cl_khr_gl_event, GL_ARB_cl_event,
 * cl_khr_egl_image, cl_khr_egl_event and EGL_KHR_cl_event2, over PoCL and llvmpipe on EGL. Name
 * build/tests/opencl-standin.so in both OPENCL_LAYERS and LD_PRELOAD.
 *
 * OpenCL has a copy of each shared object. An acquire takes GL's data. A release's data reaches GL
 * only when the specifications say that it must have, so a missing wait always gives stale data.
 * Misuse is refused, with the reason on standard error, even where a driver need not notice it.
 *
 * FENCEPOST_STANDIN may list ways to pose as a lesser driver:
 *     embedded        an embedded profile, with no 64-bit integers, read_write images or upper
 * levels no-events       no links between events and fences, and no implicit ordering read-only-egl
 * OpenCL cannot write EGLImages no-gl-context   no context can be made from GL's, so that only
 * EGLImages are shared bgra            RGBA8 textures have the channel order CL_BGRA */
#pragma once

#include "tests/faults/lock.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

#define WAIT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define WAITS wait_count, waits, event

typedef enum { THROUGH_GL, THROUGH_EGL } Route;

/* One recursive lock guards all of the stand-in's state, and its own GL contexts. */
extern pthread_mutex_t standin_lock;
#define LOCK_TO_END_OF_BLOCK HOLD_TO_END_OF_BLOCK(standin_lock)

/* A small map from handles. Taking an entry out moves the last one into its place. */
typedef struct {
    struct {
        void *key, *value;
    } * entries;
    size_t count;
} Map;

void map_put(Map *map, void *key, void *value);
void *map_get(const Map *map, const void *key);
void *map_take(Map *map, const void *key);

/* A GL buffer or renderbuffer, or one level of a texture or of a cube's face. A share group is
 * known by its first context. */
typedef struct {
    EGLContext group;
    GLuint name;
    GLenum target; /* 0 for a buffer */
    GLint level;
} GlObject;

static inline bool is_texture(GlObject object) {
    return object.target && object.target != GL_RENDERBUFFER;
}

typedef struct {
    size_t size, sides[3]; /* as a copy counts them, with layers in the last that is used */
    GLenum gl_format, gl_type;
    cl_image_format format;
} Shape;

/* layer.c */
extern cl_icd_dispatch below;
bool poses_as(const char *pose);
/* Says why, and returns the code. */
cl_int error_set(cl_int code, const char *why);
/* The same for a call that returns a handle. */
void *refuse_creation(cl_int *status, cl_int code, const char *why);
cl_int answer(const void *value, size_t size, size_t room, void *result, size_t *result_size);
/* The share group that a context was made from, or NULL. */
EGLContext group_of_cl(cl_context context);

/* objects.c */
void objects_install(cl_icd_dispatch *table);
cl_int objects_admit(cl_mem object);
/* A command has been enqueued, and follows whatever its queue and these events follow. */
void objects_follow(cl_command_queue queue, WAIT_PARAMETERS);
/* GL or the host has waited for this queue or event. */
void objects_deliver(const void *awaited);
/* The current GL context binds this object. False if OpenCL has acquired it. */
bool objects_touch(GlObject touched);

/* commands.c */
void commands_install(cl_icd_dispatch *table);

/* events.c */
typedef enum { EVENT_ORDINARY, EVENT_LINKED, EVENT_RELEASE } EventKind;
void events_install(cl_icd_dispatch *table);
void event_mark(cl_event event, EventKind kind, Route route);
/* `routes` has a bit for each route whose linked events the command may take. */
cl_int events_admit(cl_uint wait_count, const cl_event *waits, unsigned routes);

/* storage.c: GL's side of an object, reached through a context of the stand-in's own. */
EGLContext group_of_gl(EGLContext context);
/* NULL if it is no living EGLImage of a texture. */
const GlObject *image_source(EGLImage image);
cl_int storage_describe(GlObject object, Shape *shape);
void storage_read(GlObject object, const Shape *shape, void *bytes);
void storage_write(GlObject object, const Shape *shape, const void *bytes);
/* False unless it is a fence of the group, and signals. */
bool storage_await(EGLContext group, GLsync fence);

/* libepoxy's table of function pointers is where GL and EGL calls are caught. */
#define REAL(name) ((__typeof__(name))eglGetProcAddress(#name))

/* gl.c: sets the current context's error. */
void gl_refuse(GLenum error, const char *why);

#pragma GCC visibility pop
