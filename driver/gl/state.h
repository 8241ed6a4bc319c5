/* The GL back end's state and shared helpers, for its own files and for bridges. */
#pragma once

#include "driver/backend.h"
#include "driver/gl/calls.h"

/* Contexts last as long as the process. Each has its own shaders, since uniforms are shared with
 * the program object. Its two framebuffers stay bound, and no pixel buffer does. */
typedef struct {
    EGLContext handle;
    GLuint buffer_shader, image_shaders[FORMAT_COUNT], draw_shaders[CHANNEL_TYPE_COUNT];
} GlContext;

typedef struct GlDevice {
    EGLDisplay display;
    bool can_release_unflushed;
    GlContext *contexts[SET_COUNT][MAX_CONTEXTS][MAX_TIMELINES];
    GlContext *current;
} GlDevice;

typedef struct {
    GLuint names[MAX_CONTEXTS]; /* in each share group */
    EGLImage image;
} GlObject;

typedef struct {
    GLsync gl;
    EGLSync egl;
    uint8_t timeline;
} GlFence;

/* What a check read through a mapping. */
typedef struct {
    const Operation *check;
    uint8_t *bytes;
} GlSeen;

typedef struct GlLane {
    GlContext *contexts[MAX_TIMELINES];
    GLuint logs[MAX_TIMELINES];
    BridgeSet bridges; /* of the program */
    GlObject *objects;
    GlFence *fences; /* by sync, and after those the replaced ones that are still to be deleted */
    size_t fence_count, fence_capacity;
    GlSeen *seen;
    size_t seen_count, seen_capacity;
} GlLane;

typedef struct {
    GLenum internal, format, type;
} GlFormat;

typedef struct {
    Platform platform;
    Profile profile;
    void *display, *context; /* EGL's, or X's and GLX's */
} GlNative;

/* devices.c */
void gl_list(Door *door, Listing *listing);
void gl_open(Device *device, int index);

/* contexts.c */
/* The EGL display of the current context, and of a lane. EGL_NO_DISPLAY on GLX. */
EGLDisplay gl_display(const Device *device);
EGLDisplay gl_lane_display(const Lane *lane);
/* The window system's handles of a context, from which OpenCL makes one that shares with it. */
GlNative gl_native(const Device *device, const GlContext *context);
EGLContext gl_create_context(Door *door, const GlDevice *gl, EGLContext share);
/* Makes the context current, creating it on first use. */
GlContext *gl_enter_context(Device *device, QueueSet set, size_t group, size_t rank);
void gl_enter(Lane *lane, uint8_t timeline);

/* shaders.c. The step's context is current. */
GLuint gl_shader(Lane *lane, const Step *launch);
LaunchArguments gl_use_shader(Lane *lane, const Step *launch);

/* objects.c */
GlFormat gl_format(Format format);
/* A new texture with no storage, bound in the current context. */
GLuint gl_new_texture(Door *door);
GLuint gl_name(const Lane *lane, uint8_t timeline, uint32_t object);
void gl_attach_texture(Door *door, GLenum framebuffer, GLuint texture);

/* fences.c */
Performer gl_signal, gl_wait, gl_wait_native;
/* These two block, and fail the door unless the fence was signalled. */
void gl_wait_on_host(Door *door, GLsync fence, bool flush);
void gl_wait_on_host_egl(Door *door, EGLDisplay display, EGLSync fence, bool flush);
/* Tries them in the current context, and leaves the door as it was. */
bool gl_has_native_fences(Device *device);
void gl_drain(Lane *lane, uint8_t timeline);
void gl_delete_fences(Lane *lane);

/* mapped.c */
Performer gl_fill_mapped, gl_copy_mapped, gl_check_mapped;
/* Completes a part of a timeline's log, which is made of whole checks. */
void gl_add_seen(const Lane *lane, uint8_t timeline, size_t offset, size_t size, uint8_t *log);

/* steps.c */
extern Performer *const gl_performers[ACTION_COUNT];

/* images.c */
/* The caller destroys it. */
EGLImage gl_export_texture(Device *device, GLuint texture);
/* A new texture, bound in the current context. */
GLuint gl_new_sibling(Door *door, EGLImage image);
/* The one EGLImage of an object, made on first use and destroyed with the lane. */
EGLImage gl_image_of(Lane *lane, uint32_t object);
