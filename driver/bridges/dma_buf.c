/* dma-buf: an image is a GBM buffer object, which GL imports as an EGLImage and the host maps. */
#include "base/memory.h"
#include "driver/device/startup.h"
#include "driver/dispatch/script.h"
#include "driver/gbm/buffers.h"
#include "driver/gbm/nodes.h"
#include "driver/gl/state.h"
#include "driver/host/state.h"

#include <linux/dma-buf.h>
#include <stdlib.h>

enum { MAX_MODIFIERS = 256, TRIAL_SIDE = 4 };

/* What works in one GL configuration. */
typedef struct {
    struct gbm_device *gbm;
    FormatSet formats[DMA_BUF_KIND_COUNT];
} Allocator;

typedef struct {
    Allocator of[PLATFORM_COUNT][PROFILE_COUNT];
} Allocators;

/* Whether the import can name the modifier (DMA-1). If it cannot, the driver that chose the layout
 * is left to find it, and nothing is assumed of it. */
static bool takes_modifier(Dispatch *dispatch, EGLDisplay display, const DmaBuf *buffer) {
    EGLuint64KHR modifiers[MAX_MODIFIERS];
    EGLBoolean external_only[MAX_MODIFIERS] = {0}; /* llvmpipe 25 does not write it */
    EGLint count = 0;
    if (buffer->modifier == MODIFIER_UNKNOWN ||
        !gl_egl_has(dispatch, display, "EGL_EXT_image_dma_buf_import_modifiers"))
        return false;
    call_eglQueryDmaBufModifiersEXT(dispatch, display, (EGLint)buffer->fourcc, MAX_MODIFIERS,
                                    modifiers, external_only, &count);
    for (EGLint i = 0; i < MIN(count, MAX_MODIFIERS); i++) {
        if (modifiers[i] != buffer->modifier)
            continue;
        if (external_only[i])
            dispatch_fail(dispatch, "eglQueryDmaBufModifiersEXT",
                          "the layout is for external textures only", NULL);
        return true;
    }
    return false;
}

static EGLImage import(Dispatch *dispatch, EGLDisplay display, const DmaBuf *buffer) {
#define PLANE(n)                                                                                   \
    {                                                                                              \
        EGL_DMA_BUF_PLANE##n##_FD_EXT, EGL_DMA_BUF_PLANE##n##_OFFSET_EXT,                          \
            EGL_DMA_BUF_PLANE##n##_PITCH_EXT, EGL_DMA_BUF_PLANE##n##_MODIFIER_LO_EXT,              \
            EGL_DMA_BUF_PLANE##n##_MODIFIER_HI_EXT                                                 \
    }
    enum { PLAIN_KEYS = 3, KEYS = 5 };
    static const EGLAttrib keys[GBM_MAX_PLANES][KEYS] = {PLANE(0), PLANE(1), PLANE(2), PLANE(3)};
    EGLAttrib attributes[2 * (3 + GBM_MAX_PLANES * KEYS) + 1] = {
        EGL_WIDTH,     buffer->width, EGL_HEIGHT, buffer->height, EGL_LINUX_DRM_FOURCC_EXT,
        buffer->fourcc};
    EGLAttrib *next = &attributes[6];
    size_t key_count = takes_modifier(dispatch, display, buffer) ? KEYS : PLAIN_KEYS;
    for (int plane = 0; plane < buffer->plane_count; plane++) {
        const EGLAttrib values[KEYS] = {buffer->fd, buffer->offsets[plane], buffer->pitches[plane],
                                        (uint32_t)buffer->modifier,
                                        (uint32_t)(buffer->modifier >> 32)};
        for (size_t i = 0; i < key_count; i++) {
            *next++ = keys[plane][i];
            *next++ = values[i];
        }
    }
    *next = EGL_NONE;
    return call_eglCreateImage(dispatch, display, EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT, NULL,
                               attributes);
}

/* Makes each call that a program would. It compares no data, since wrong data is a bug to report
 * and no reason to skip. Leaves the cause of a refusal in the dispatcher's `failure`. EGL has
 * promised to import the layouts that it lists. */
static bool kind_works(Device *device, struct gbm_device *gbm, Format format, DmaBufKind kind,
                       bool *breaks_promise) {
    Dispatch *dispatch = device->dispatch;
    DmaBuf buffer = dma_buf_create(dispatch, gbm, format, TRIAL_SIDE, TRIAL_SIDE, kind);
    bool is_listed = takes_modifier(dispatch, gl_display(), &buffer) && !dispatch->failed;
    EGLImage image = import(dispatch, gl_display(), &buffer);
    GLuint texture = gl_new_sibling(dispatch, image);
    *breaks_promise = is_listed && dispatch->failed;
    GLint internal = 0;
    call_glGetError(dispatch);
    call_glGetTexLevelParameteriv(dispatch, GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT,
                                  &internal);
    if ((GLenum)internal != gl_format(format).internal)
        dispatch_fail(dispatch, "glEGLImageTargetTexStorageEXT", "the texture gets another format",
                      NULL);
    gl_attach_texture(dispatch, GL_READ_FRAMEBUFFER, texture);
    if (call_glCheckFramebufferStatus(dispatch, GL_READ_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        dispatch_fail(dispatch, "glCheckFramebufferStatus", "GL cannot render to the texture",
                      NULL);
    /* On a render node, Mesa's software driver imports what it then has no right to map. */
    uint8_t texel[4];
    call_glReadPixels(dispatch, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, texel);
    call_glGetError(dispatch);
    call_glFinish(dispatch);
    uint32_t stride = 0;
    void *map = NULL;
    if (call_gbm_bo_map(dispatch, buffer.bo, 0, 0, TRIAL_SIDE, TRIAL_SIDE,
                        GBM_BO_TRANSFER_READ_WRITE, &stride, &map))
        call_gbm_bo_unmap(dispatch, buffer.bo, map);
    if (buffer.mapping) {
        dma_buf_sync(dispatch, &buffer, DMA_BUF_SYNC_START | DMA_BUF_SYNC_RW);
        dma_buf_sync(dispatch, &buffer, DMA_BUF_SYNC_END | DMA_BUF_SYNC_RW);
    }
    dispatch_begin_clean_up(dispatch);
    gl_attach_texture(dispatch, GL_READ_FRAMEBUFFER, 0);
    call_glDeleteTextures(dispatch, 1, &texture);
    if (image)
        call_eglDestroyImage(dispatch, gl_display(), image);
    dma_buf_destroy(dispatch, &buffer);
    dispatch_end_clean_up(dispatch);
    return !dispatch_recover(dispatch);
}

typedef struct {
    Device *device;
    Allocator *allocator;
    Failure refusal; /* of the last format that works in no way */
} Search;

static void try_format(void *context, Format format) {
    Search *search = context;
    Dispatch *dispatch = search->device->dispatch;
    FormatSet *works = search->allocator->formats;
    FormatSet bit = (FormatSet)1 << format;
    Failure refusal = {0};
    bool is_bug = false;
    for (DmaBufKind kind = 0; kind < DMA_BUF_KIND_COUNT; kind++) {
        bool breaks_promise = false;
        if (kind == DMA_BUF_MAPPED_PRIME && works[DMA_BUF_MAPPED] & bit)
            continue;
        if (kind_works(search->device, search->allocator->gbm, format, kind, &breaks_promise)) {
            works[kind] |= bit;
        } else if (!is_bug && (kind == DMA_BUF_LINEAR || breaks_promise)) {
            refusal = dispatch->failure;
            is_bug = breaks_promise;
        }
    }
    if ((works[DMA_BUF_FREE] | works[DMA_BUF_LINEAR]) & bit)
        return;
    if (is_bug && format == FORMAT_RGBA8)
        startup_claim(search->device, CLAIM_REQUIRED);
    dispatch->failed = true;
    dispatch->failure = search->refusal = refusal;
}

/* Returns the formats that work in some way, or fails the dispatcher with the last refusal. Every
 * process tries each of them, since it must know the way. */
static FormatSet try_formats(Device *device, Allocator *allocator, FormatSet wanted) {
    Search search = {
        device, allocator, {.call = "dma-buf", .error = "GL has no format that DRM has"}};
    FormatSet shared = 0;
    for (Format format = 0; format < (Format)FORMAT_COUNT; format++)
        if (wanted >> format & 1U && dma_buf_fourcc(format) &&
            startup_try_format(device,
                               (StartupTrial){TRIAL_FORMAT, CLAIM_OPTIONAL, .format = format},
                               try_format, &search))
            shared |= (FormatSet)1 << format;
    if (!shared)
        dispatch_fail(device->dispatch, search.refusal.call, search.refusal.error,
                      "no format can be allocated, imported and mapped");
    return shared;
}

/* Allocates only on the display's own device: between two, nothing says which layouts are shared.
 */
static FormatSet try_nodes(Device *device, Allocator *allocator, FormatSet wanted) {
    Dispatch *dispatch = device->dispatch;
    /* The render node comes first, since more users may open it. */
    const char *paths[] = {gl_drm_node(device, true), gl_drm_node(device, false)};
    if (!paths[0] && !paths[1])
        dispatch_fail(dispatch, "EGL", "the display has no DRM node",
                      "choose another --gl-device or --gl-platform");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i])
            continue;
        dispatch_recover(dispatch);
        *allocator = (Allocator){drm_open_node(dispatch, paths[i])};
        FormatSet shared = try_formats(device, allocator, wanted);
        if (!dispatch->failed)
            return shared;
        drm_close_node(dispatch, allocator->gbm);
    }
    return 0;
}

static void require_support(Device *device) {
    Dispatch *dispatch = device->dispatch;
    DrmNode nodes[MAX_DRM_NODES];
    drm_list_nodes(dispatch, nodes);
    if (!gl_egl_has(dispatch, gl_display(), "EGL_EXT_image_dma_buf_import"))
        dispatch_fail(dispatch, "EGL", "the display lacks EGL_EXT_image_dma_buf_import",
                      "choose another --gl-device or --gl-platform");
    if (!epoxy_has_gl_extension("GL_EXT_EGL_image_storage"))
        dispatch_fail(dispatch, "GL", "the driver lacks GL_EXT_EGL_image_storage", "update it");
}

static void open_bridge(Device *device, GlConfig *gl_config) {
    /* The user may have no right to a node, and GBM may refuse any allocation. */
    startup_claim(device, CLAIM_OPTIONAL);
    require_support(device);
    if (device->dispatch->failed)
        return;
    if (!device->bridged[BRIDGE_DMA_BUF])
        device->bridged[BRIDGE_DMA_BUF] = memory_zeroed(1, sizeof(Allocators));
    Allocators *all = device->bridged[BRIDGE_DMA_BUF];
    GlNative native = gl_native(gl_current);
    Allocator *allocator = &all->of[native.platform][native.profile];
    *allocator = (Allocator){gl_gbm_device()};
    FormatSet shared =
        (allocator->gbm ? try_formats : try_nodes)(device, allocator, gl_config->formats);
    FormatSet mapped =
        allocator->formats[DMA_BUF_MAPPED] | allocator->formats[DMA_BUF_MAPPED_PRIME];
    gl_config->shared_formats[BRIDGE_DMA_BUF] = shared;
    if (shared && !(shared & ~mapped))
        gl_config->abilities |= ABLE(DMA_BUF_MMAP);
}

static DmaBuf *buffer_of(const Lane *lane, uint32_t object) {
    return &((DmaBuf *)lane->bridged[BRIDGE_DMA_BUF])[object];
}

static void begin(Lane *lane) {
    lane->bridged[BRIDGE_DMA_BUF] = memory_zeroed(lane->program->object_count, sizeof(DmaBuf));
}

/* Only an image that some step mmaps has to be linear. The others get the driver's own layout. */
static bool is_mmapped(const Program *program, uint32_t index) {
    for (size_t i = 0; i < program->step_count; i++)
        if (actions[program->steps[i].action].needs == ABILITY_DMA_BUF_MMAP &&
            step_subject(&program->steps[i]).object == index)
            return true;
    return false;
}

static DmaBufKind choose_allocation(const Allocator *allocator, const Program *program,
                                    uint32_t index) {
    DmaBufKind kind = is_mmapped(program, index) ? DMA_BUF_MAPPED : DMA_BUF_FREE;
    /* Each of those two has the next as its fallback. */
    return allocator->formats[kind] >> program->objects[index].format & 1U ? kind : kind + 1;
}

static EGLImage write_allocation(Lane *lane, uint32_t index) {
    Dispatch *dispatch = lane->dispatch;
    const Object *object = &lane->program->objects[index];
    char *name = string_format("%s_dma_buf", object->name);
    uint32_t fourcc[2] = {dma_buf_fourcc(object->format)};
    Word variable = script_variable(dispatch, "DmaBuf", name);
    Word image = script_variable(dispatch, "EGLImage", "image");
    free(name);
    script_line(dispatch, "$w = new_dma_buf(\"$s\", $n, $n, $n, $s);", variable,
                (const char *)fourcc, object->width, object->height, object_texel_size(object),
                is_mmapped(lane->program, index) ? "LINEAR_AND_MAPPED" : "ANY_LAYOUT");
    script_line(dispatch, "$w = import_dma_buf(&$w);", image, variable);
    *buffer_of(lane, index) =
        (DmaBuf){(struct gbm_bo *)script_wide(dispatch, "$w.bo", variable),
                 object->width,
                 object->height,
                 .pitches = {script_narrow(dispatch, "$w.pitches[0]", variable)},
                 .mapping = (uint8_t *)script_wide(dispatch, "$w.texels", variable),
                 .variable = variable};
    return (EGLImage)image;
}

static EGLImage allocate(Lane *lane, uint32_t index) {
    const Program *program = lane->program;
    const Object *object = &program->objects[index];
    const Allocators *all = lane->device->bridged[BRIDGE_DMA_BUF];
    const Allocator *allocator = &all->of[lane->platform][program->profile];
    DmaBuf *buffer = buffer_of(lane, index);
    *buffer = dma_buf_create(lane->dispatch, allocator->gbm, object->format, object->width,
                             object->height, choose_allocation(allocator, program, index));
    return import(lane->dispatch, gl_lane_display(lane), buffer);
}

static void create(Lane *lane, uint32_t index) {
    GlObject *gl = &lane->gl->objects[index];
    gl->image = (lane->dispatch->script ? write_allocation : allocate)(lane, index);
    gl_add_siblings(lane, index, gl->image, gl_new_sibling);
}

/* GL keeps the memory for as long as its pending work needs it (LIFE-1, DMA-1). */
static void withdraw(Lane *lane, uint32_t index) {
    gl_delete_everywhere(lane, index);
    gl_destroy_image_of(lane, index);
    if (!lane->dispatch->failed)
        dma_buf_destroy(lane->dispatch, buffer_of(lane, index));
}

static bool is_whole(const DmaBuf *buffer, Region region) {
    return region.width == buffer->width && region.height == buffer->height;
}

/* DMA-6. Half of all regions are mapped alone, and the others through the whole image. */
static void use_gbm_map(Lane *lane, const Operation *operation) {
    Operation within = *operation;
    bool writes = step_has_target(&within.step);
    Region *region = writes ? &within.step.target : &within.step.source;
    const DmaBuf *buffer = buffer_of(lane, region->object);
    bool alone = is_whole(buffer, *region) || (region->x + region->height) % 2;
    Region mapped = alone ? *region : (Region){.width = buffer->width, .height = buffer->height};
    uint32_t transfer = !writes ? GBM_BO_TRANSFER_READ
                        : alone ? GBM_BO_TRANSFER_WRITE
                                : GBM_BO_TRANSFER_READ_WRITE;
    uint32_t stride = 0;
    void *map = NULL;
    uint8_t *base = call_gbm_bo_map(lane->dispatch, buffer->bo, mapped.x, mapped.y, mapped.width,
                                    mapped.height, transfer, &stride, &map);
    if (!base)
        return;
    region->x -= mapped.x;
    region->y -= mapped.y;
    host_access(lane, &within, base, stride);
    call_gbm_bo_unmap(lane->dispatch, buffer->bo, map);
}

/* DMA-4. To write part of a cache line is to read the rest of it. */
static void use_mmap(Lane *lane, const Operation *operation) {
    Region region = step_subject(&operation->step);
    const DmaBuf *buffer = buffer_of(lane, region.object);
    uint64_t access = !step_has_target(&operation->step) ? DMA_BUF_SYNC_READ
                      : is_whole(buffer, region)         ? DMA_BUF_SYNC_WRITE
                                                         : DMA_BUF_SYNC_RW;
    dma_buf_sync(lane->dispatch, buffer, DMA_BUF_SYNC_START | access);
    if (lane->dispatch->failed)
        return;
    host_access(lane, operation, buffer->mapping + buffer->offsets[0], buffer->pitches[0]);
    dma_buf_sync(lane->dispatch, buffer, DMA_BUF_SYNC_END | access);
}

static void dispose(Lane *lane) {
    for (uint32_t i = 0; i < lane->program->object_count; i++)
        dma_buf_destroy(lane->dispatch, buffer_of(lane, i));
    free(lane->bridged[BRIDGE_DMA_BUF]);
    lane->bridged[BRIDGE_DMA_BUF] = NULL;
}

static StepFn *const step_fns[ACTION_COUNT] = {
    [HOST_FILL_GBM] = use_gbm_map,
    [HOST_CHECK_GBM] = use_gbm_map,
    [HOST_FILL_DMA_BUF] = use_mmap,
    [HOST_CHECK_DMA_BUF] = use_mmap,
};

const BridgeBackend bridge_DMA_BUF = {.open = open_bridge,
                                      .begin = begin,
                                      .create = create,
                                      .withdraw = withdraw,
                                      .step_fns = step_fns,
                                      .dispose = dispose};
