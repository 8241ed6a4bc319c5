/* The GL back end's state and shared helpers, for its own files and for bridges. */
#pragma once

#include "base/memory.h"
#include "driver/backend/backend.h"
#include "driver/backend/host_log.h"
#include "driver/gl/calls.h"

/* One device on one platform. */
typedef struct {
    Platform platform;
    bool can_release_unflushed;
    const char *vendor; /* a string that lies in the driver's library */
    EGLDisplay egl;
    struct gbm_device *gbm;
    void *x, *config; /* GLX's */

} GlDisplay;

/* The shaders of shader_inputs.c. */
typedef enum {
    INPUT_SAMPLER_2D,
    INPUT_SAMPLER_ARRAY,
    INPUT_SAMPLER_3D,
    INPUT_VERTICES,
    INPUT_INDICES,
    INPUT_UNIFORMS,
    INPUT_SHADER_COUNT
} InputShader;

typedef enum {
    CONTEXT_FLUSHES = 1 << 0, /* when it is released */
    CONTEXT_COMPATIBILITY = 1 << 1,
    CONTEXT_OPTION_SETS = 1 << 2
} ContextOption;

/* Contexts, temporary ones aside, last as long as the process. Each has its own shaders, since
 * uniforms are shared with the program object. Its two framebuffers stay bound, and no pixel buffer
 * does. */
typedef struct {
    void *handle; /* EGL's or GLX's */
    const GlDisplay *display;
    Profile profile;
    unsigned options;
    const void *group; /* the same for all of one share group */
    GLuint buffer_shader, image_shaders[UNIT_TYPE_COUNT][FORMAT_COUNT],
        draw_shaders[CHANNEL_TYPE_COUNT];
    GLuint read_shaders[CHANNEL_TYPE_COUNT];
    GLuint input_shaders[INPUT_SHADER_COUNT][CHANNEL_TYPE_COUNT];
    GLuint samplers[2];  /* without mipmaps, and with */
    GLuint frame_shader; /* egl-stream's */
    GLuint slow_shader;
    GLuint slow_target; /* lasts for one program */
} GlContext;

typedef struct GlDevice {
    GlDisplay displays[PLATFORM_COUNT];
    bool copy_image_is_extension; /* in OpenGL ES */
    /* By their options, by share group and by rank; and from MAX_TIMELINES on,
     * the helper of each for `stall via=wait`. */
    GlContext *contexts[PLATFORM_COUNT][PROFILE_COUNT][CONTEXT_OPTION_SETS][MAX_CONTEXTS]
                       [2 * MAX_TIMELINES];
    double slow_rounds_per_second; /* 0 until a slow draw has been timed */
} GlDevice;

extern _Thread_local GlContext *gl_current;

typedef struct {
    GLuint names[MAX_CONTEXTS]; /* in each share group */
    EGLImage image;
} GlObject;

typedef struct {
    GLsync gl;
    EGLSync egl;
    uint8_t timeline;
    uint32_t waiters; /* the timelines that have waited for it on the device, as a bit for each */
} GlFence;

typedef struct GlLane {
    GlContext *contexts[MAX_TIMELINES];
    GLuint logs[MAX_TIMELINES];
    HostLog host_logs[MAX_TIMELINES];
    GlContext *helpers[MAX_TIMELINES]; /* for `stall via=wait` */
    double slow_share;                 /* of each slow draw that is made */
    BridgeSet bridges;                 /* of the program */
    GlObject *objects;
    GLuint views[MAX_VIEWS];               /* in the share group of their object */
    GlFence *fences;                       /* by sync */
    LIST(GlFence) replaced[MAX_TIMELINES]; /* that are still to be deleted */
} GlLane;

typedef struct {
    GLenum internal, format, type;
} GlFormat;

/* One level and layer of a texture or renderbuffer, in one share group. */
typedef struct {
    GLuint name;
    ImageShape shape;
    GLint level, layer;
} GlImage;

typedef struct {
    Platform platform;
    Profile profile;
    void *display, *context; /* EGL's, or X's and GLX's */
} GlNative;

#define RECTANGLE(region)                                                                          \
    (GLint)(region).x, (GLint)(region).y, (GLsizei)(region).width, (GLsizei)(region).height

/* Where the object's name in the timeline's share group is kept. */
static inline GLuint *gl_name_slot(const Lane *lane, size_t timeline, uint32_t object) {
    return &lane->gl->objects[object].names[lane->program->timelines[timeline].context];
}

static inline GLuint gl_name(const Lane *lane, uint8_t timeline, uint32_t object) {
    return *gl_name_slot(lane, timeline, object);
}

/* devices.c */
void gl_list(Dispatch *dispatch, Listing *listing);
void gl_open(Device *device, int index);

/* contexts.c */
/* The EGL display of the current context, and of a lane. EGL_NO_DISPLAY on GLX. */
EGLDisplay gl_display(void);
EGLDisplay gl_lane_display(const Lane *lane);
/* The window system's handles of a context, from which OpenCL makes one that shares with it. */
GlNative gl_native(const GlContext *context);
/* That of the current context. NULL unless its platform is GBM. */
struct gbm_device *gl_gbm_device(void);
/* Makes the context current, creating it on first use. NULL if that fails. */
GlContext *gl_enter_config(Device *device, Platform platform, Profile profile, unsigned options,
                           size_t group, size_t rank);
void gl_enter(Lane *lane, uint8_t timeline);
/* A temporary context is in the original's share group, and uses the original's shaders. The first
 * time that it is current, it needs the defaults. */
bool gl_create_temporary_context(Dispatch *dispatch, const GlContext *original,
                                 GlContext *temporary);
void gl_set_defaults(Dispatch *dispatch, const GlContext *context);
void gl_destroy_temporary_context(Dispatch *dispatch, const GlContext *temporary);
/* Those of its contexts, which may flush when they are released only with threads. */
unsigned gl_context_options(const Lane *lane);
void gl_leave(Lane *lane, uint32_t timelines);

/* egl.c */
bool gl_egl_has(Dispatch *dispatch, EGLDisplay display, const char *extension);
/* The path of the card or render node of the current context's EGL device, or NULL. */
const char *gl_drm_node(const Device *device, bool render);

/* shaders.c. All of these work in the current context, which is the step's. */
GLuint gl_shader(Lane *lane, const Step *launch);
/* Shaders outlast a program, and the next one must not depend on uniforms that another context has
 * set. The timeline's context is current. */
void gl_reset_uniforms(Lane *lane, uint8_t timeline);
/* A program from draw.vert and this fragment source, which has common.glsl before it. The preamble
 * comes straight after the #version line. 0 if the dispatcher has failed. */
GLuint gl_build_draw_program(Device *device, Format format, const char *preamble,
                             const char *fragment);
/* Makes the program current, and sets the uniforms of common.glsl for this step. */
LaunchArguments gl_use_program(Lane *lane, const Step *launch, GLuint program);
/* The same for read.comp, and these rows of an image. */
void gl_use_read_shader(Device *device, Format format, uint32_t row, uint32_t width,
                        uint32_t height);

/* shader_inputs.c */
StepFn gl_sample, gl_draw_vertices, gl_draw_indices, gl_draw_uniforms;
/* These two work in the current context, which is the timeline's. */
void gl_prepare_input(Lane *lane, const Step *step);
void gl_unbind_inputs(const Lane *lane, uint8_t timeline);

/* reads.c */
/* The formats that the current context can render to, and read back in their own layout. */
FormatSet gl_readable_formats(Dispatch *dispatch, Profile profile);
void gl_read_log(Lane *lane, uint8_t timeline, size_t offset, size_t size, int path,
                 uint8_t *bytes);
void gl_read_object(Lane *lane, uint32_t index, int path, uint8_t *bytes);
const char *gl_read_call(const Lane *lane, const Object *object);

/* objects.c */
GlFormat gl_format(Format format);
/* A new buffer with no storage, bound to GL_COPY_WRITE_BUFFER in the current context. */
GLuint gl_new_buffer(Dispatch *dispatch);
/* Makes the context of the object's home current, and returns its name there. */
GLuint gl_enter_home(Lane *lane, uint32_t object);
void gl_attach_texture(Dispatch *dispatch, GLenum framebuffer, GLuint texture);
/* In the current context. An object that is bound in any context outlives its deletion. */
void gl_unbind_all(const Lane *lane);
/* These two are for mid-program. The first deletes the object in each share group that has it. */
void gl_delete_everywhere(Lane *lane, uint32_t object);
void gl_destroy_image_of(Lane *lane, uint32_t index);

/* shapes.c. All of these work in the current context. */
GLenum gl_target(ImageShape shape);
/* The same, but for a cube that of the image's face. */
GLenum gl_face_target(GlImage image);
GlImage gl_image_at(const Lane *lane, uint8_t timeline, Region region);
void gl_bind_image(Dispatch *dispatch, GlImage image);
void gl_attach_image(Dispatch *dispatch, GLenum framebuffer, GlImage image);
/* These two bind the image. The second reads the read framebuffer. */
void gl_upload(Dispatch *dispatch, GlImage image, Region region, GlFormat format,
               const void *pixels);
void gl_copy_tex(Dispatch *dispatch, GlImage image, Region to, Region from);
void gl_upload_by_name(Dispatch *dispatch, GlImage image, Region region, GlFormat format,
                       const void *pixels);

/* For glClearTexSubImage, glGetTextureSubImage and glCopyImageSubData. */
typedef struct {
    GLint x, y, z;
} GlOrigin;
GlOrigin gl_origin(GlImage image, Region region);
typedef struct {
    GLsizei width, height, depth;
} GlExtent;
GlExtent gl_extent(GlImage image, Region region);

/* storage.c */
/* A new 2D texture with no storage, bound in the current context. */
GLuint gl_new_texture(Dispatch *dispatch);
/* These work on all levels and layers of an image, in the current context, which is its home. */
/* `setup` is a set, as in program/setup.h. The image is left bound unless it is made by name. */
GLuint gl_create_image(Dispatch *dispatch, const Object *object, unsigned setup);
void gl_write_image(const Lane *lane, uint32_t index, const uint8_t *bytes);
void gl_read_attached(const Lane *lane, uint32_t index, uint8_t *bytes);
void gl_read_levels(const Lane *lane, uint32_t index, uint8_t *bytes);
/* A 2D texture, which is bound, with a copy of one level and layer. The caller deletes it. */
GlImage gl_copy_to_staging(const Lane *lane, Region surface);
void gl_create_view(Lane *lane, size_t index);

/* queries.c */
void gl_check_queries(Lane *lane, Region whole);

/* churn.c */
void gl_drop_view(Lane *lane, size_t view);
void gl_churn(Lane *lane, const Operation *operation, StepFn *perform);

/* realloc.c */
StepFn gl_realloc;

/* fences.c */
StepFn gl_signal, gl_wait, gl_wait_native;
/* Blocks, and fails the dispatcher unless the fence was signalled. */
void gl_wait_on_host(Dispatch *dispatch, GLsync fence, bool flush);
/* Waits in the current context, or else on the host. */
void gl_wait_for_egl_sync(Dispatch *dispatch, EGLDisplay display, EGLSync sync, bool on_host);
/* It works after a failure too, and does nothing with EGL_NO_SYNC. */
void gl_drop_egl_sync(Dispatch *dispatch, EGLDisplay display, EGLSync sync);
/* The start-up trials of EGL's fences, in the current context. Returns the kinds that work. */
AbilitySet gl_try_fences(Device *device);
void gl_drain(Lane *lane, uint8_t timeline);
void gl_delete_fences(Lane *lane);

/* host_steps.c */
StepFn gl_fill_mapped, gl_fill_flushed, gl_copy_mapped, gl_check_mapped, gl_download_buffer,
    gl_download_image;

/* stall.c */
/* These make and destroy what the timeline's stalls need. Its context is current, before and after.
 */
void gl_prepare_stalls(Lane *lane, uint8_t timeline);
void gl_end_stalls(Lane *lane, uint8_t timeline);
StepFn gl_stall_by_draw, gl_stall_by_wait;

/* steps.c */
extern StepFn *const gl_step_fns[ACTION_COUNT];
/* Binds the object and its views in the current context, which is the timeline's. */
void gl_rebind(Lane *lane, uint8_t timeline, uint32_t object);
void gl_copy_image(const Lane *lane, GlImage source, Region from, GlImage target, Region to);
/* Draws over the step's target rectangle with the current program. */
void gl_draw_target(Lane *lane, const Step *step);

/* images.c */
/* The caller destroys it. */
EGLImage gl_export_texture(Device *device, GLuint texture);
/* A new texture, bound in the current context. */
typedef GLuint GlSiblingMaker(Dispatch *dispatch, EGLImage image);
GlSiblingMaker gl_new_sibling;
/* Gives the object one in each share group that has no name for it yet. */
void gl_add_siblings(Lane *lane, uint32_t index, EGLImage image, GlSiblingMaker *make);
/* The one EGLImage of an object, made on first use and destroyed with the lane. */
EGLImage gl_image_of(Lane *lane, uint32_t index);
/* Exports that to another API. */
SharedHandle gl_export_image(Lane *lane, uint32_t index);
/* Ends a trial, even one that has failed. The image may be EGL_NO_IMAGE. */
void gl_drop_trial_image(Dispatch *dispatch, EGLImage image, GLsizei count, const GLuint *textures);
