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

typedef struct GlLane {
    GlContext *contexts[MAX_TIMELINES];
    GLuint logs[MAX_TIMELINES];
    GlObject *objects;
    GlFence *fences; /* by sync, and after those the replaced ones that are still to be deleted */
    size_t fence_count, fence_capacity;
} GlLane;

typedef struct {
    GLenum internal, format, type;
} GlFormat;

/* devices.c */
void gl_list(Door *door, Listing *listing);
void gl_open(Device *device, int index);

/* contexts.c */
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
Performer gl_signal, gl_wait;
void gl_drain(Lane *lane, uint8_t timeline);
void gl_delete_fences(Lane *lane);

/* steps.c */
extern Performer *const gl_performers[ACTION_COUNT];
