/* Checks declarations: objects and streams. */
#include "base/memory.h"
#include "program/frames.h"
#include "program/object_flags.h"
#include "program/validate.h"

static bool validate_homes(const Program *program, const Object *object, Error *error) {
    unsigned needed = bridge_set_apis(object->bridges);
    ApiSet present = 0;
    for (Api api = 0; api < API_COUNT; api++)
        present |= (ApiSet)(object->home[api] < program->timeline_count) << api;
    if (present & 1U << API_HOST)
        return error_set(error, object->line, "'%s' cannot be created on the host", object->name);
    if (!object->mapped)
        needed |= present & bridge_set_optional_importers(object->bridges);
    if (object->mapped && present != needed)
        return error_set(error, object->line,
                         "only GL and the host can use '%s', which has share=mapped", object->name);
    if (needed && present != needed)
        return error_set(
            error, object->line,
            "on= must name one timeline for each API of the bridge of '%s', and no other",
            object->name);
    if (!needed && __builtin_popcount(present) != 1)
        return error_set(error, object->line,
                         "'%s' is on two APIs, so it must name its bridge=", object->name);
    return true;
}

static bool validate_sharing(const Object *object, Error *error) {
    uint32_t line = object->line;
    bool image = object->kind == KIND_IMAGE;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const BridgeInfo *info = &bridges[bridge];
        if (!object_has(object, bridge))
            continue;
        if (object->bridges & ~(1U << bridge | info->companions))
            return error_set(error, line, "these bridges cannot share one object");
        if (!(image ? info->images : info->buffers))
            return error_set(error, line, "%s shares %s only: copy '%s' through %s", info->name,
                             image ? "buffers" : "images", object->name,
                             image ? "a buffer" : "an image");
    }
    if (object->egl_image && (!image || !object_is(object, SHARING_NATIVE)))
        return error_set(error, line, "share=egl-image is for images with bridge=gl-gl");
    if (object->mapped && !object_is(object, SHARING_SEMAPHORES))
        return error_set(error, line, "share=mapped is for bridge=opaque-fd");
    if (object->access != ACCESS_READ_WRITE &&
        (object->home[API_CL] == NO_TIMELINE || object_is(object, SHARING_READ_WRITE)))
        return error_set(error, line, "access= is for OpenCL's own objects, cl-gl and cl-egl");
    return true;
}

/* CLGL-1: an OpenCL context is made from one share group. */
static bool validate_partner(const Program *program, const Object *object, Error *error) {
    if (!object_has(object, BRIDGE_CL_GL))
        return true;
    uint8_t partner = program_gl_partner(program, object->home[API_CL]);
    return partner == NO_TIMELINE || program_same_context(program, partner, object->home[API_GL]) ||
           error_set(
               error, object->line,
               "'%s' is in another share group than its OpenCL context's first cl-gl object: give "
               "each group a context of its own",
               object->name);
}

static bool validate_format(const Program *program, const Object *object, Error *error) {
    const char *name = formats[object->format].name;
    if (program->profile == PROFILE_ES && object->home[API_GL] != NO_TIMELINE &&
        !format_in_es(object->format))
        return error_set(error, object->line,
                         "OpenGL ES has no %s textures in programs: use 'profile core'", name);
    for (Api api = 0; api < API_COUNT; api++)
        if (object->home[api] != NO_TIMELINE && !(apis[api].formats >> object->format & 1U))
            return error_set(error, object->line, "%s has no %s images", apis[api].title, name);
    return !(object->bridges & ~bridges_with(SHARING_NATIVE)) ||
           BRIDGED_FORMATS >> object->format & 1U ||
           error_set(error, object->line, "no bridge but gl-gl shares %s images", name);
}

bool validate_object(const Program *program, const Object *object, Error *error) {
    uint32_t line = object->line;
    if (!object->width || !object->height)
        return error_set(error, line, "'%s' is empty", object->name);
    if (object->kind == KIND_IMAGE && MAX(object->width, object->height) > MAX_IMAGE_SIDE)
        return error_set(error, line, "'%s' is too large: the limit is %d texels a side",
                         object->name, MAX_IMAGE_SIDE);
    if (object_size(object) > MAX_OBJECT_SIZE)
        return error_set(error, line, "'%s' is too large: the limit is %d MiB an object",
                         object->name, MAX_OBJECT_SIZE >> 20);
    if (object_is_frame(object))
        return true;
    if (object->kind == KIND_IMAGE && !validate_format(program, object, error))
        return false;
    return validate_sharing(object, error) && validate_homes(program, object, error) &&
           validate_partner(program, object, error) && validate_layout(program, object, error) &&
           object_flag_suits(object, error);
}

bool validate_stream(const Program *program, size_t index, Error *error) {
    const FrameStream *stream = &program->streams[index];
    Api consumer = program->timelines[stream->consumer].api;
    uint32_t line = stream->line;
    size_t frames = 0;
    for (size_t i = 0; i < program->object_count; i++)
        frames += object_is_frame(&program->objects[i]) && program->objects[i].stream == index;
    if (!frames)
        return error_set(error, line, "'%s' has no frames", stream->name);
    if (stream->layout == LAYOUT_YUV420 && (stream->width | stream->height) % 2)
        return error_set(error, line, "a yuv420 frame has an even width and height");
    if (stream->fifo > MAX_FIFO_LENGTH)
        return error_set(error, line, "fifo= is over the limit of %d", MAX_FIFO_LENGTH);
    if (program->timelines[stream->producer].api != API_CUDA ||
        (consumer != API_CUDA && consumer != API_GL) || stream->producer == stream->consumer)
        return error_set(error, line,
                         "a stream goes from a CUDA timeline to another, or to a GL one");
    if (consumer == API_GL && (program->profile != PROFILE_ES || stream->layout != LAYOUT_ARGB))
        return error_set(error, line, "a GL consumer needs 'profile es' and argb frames");
    return true;
}
