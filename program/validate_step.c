/* Checks one step against its operands. */
#include "base/memory.h"
#include "program/frames.h"
#include "program/object_flags.h"
#include "program/print.h"
#include "program/queues.h"
#include "program/shader_inputs.h"
#include "program/surface.h"
#include "program/validate.h"

static bool validate_operand(const Program *program, const Step *step, Region region, Kind kind,
                             Error *error) {
    const Object *object = &program->objects[region.object];
    if (kind != KIND_ANY && kind != region_surface(program, region).kind)
        return error_set(error, step->line, "'%s' is the wrong kind of object for this step",
                         object->name);
    if (!program_reaches(program, step->timeline, object))
        return error_set(
            error, step->line,
            "%s cannot reach '%s': it needs a bridge= that shares it with this timeline, "
            "or an on= in the same %s",
            timeline_name(program, step->timeline).text, object->name,
            apis[actions[step->action].api].context);
    return validate_bounds(program, region, step->line, error);
}

static bool validate_pair(const Program *program, const Step *step, Error *error) {
    Surface source = region_surface(program, step->source);
    Surface target = region_surface(program, step->target);
    const char *from = region_name(program, step->source);
    const char *to = region_name(program, step->target);
    if (source.kind == KIND_IMAGE && target.kind == KIND_IMAGE) {
        if (action_has(step->action, TRAIT_SAME_FORMAT) && source.format != target.format)
            return error_set(error, step->line, "'%s' and '%s' need the same format for this step",
                             from, to);
        if (step->action == GL_COPY_IMAGE &&
            (source.format == FORMAT_BGRA8) != (target.format == FORMAT_BGRA8))
            return error_set(error, step->line,
                             "in GL, copy-image takes bgra8 for both or neither");
        if (source.texel != target.texel)
            return error_set(error, step->line, "'%s' and '%s' have texels of different sizes",
                             from, to);
        if (step->source.width != step->target.width || step->source.height != step->target.height)
            return error_set(error, step->line, "the source is %ux%u but the target is %ux%u",
                             step->source.width, step->source.height, step->target.width,
                             step->target.height);
    }
    if (region_size(program, step->source) != region_size(program, step->target))
        return error_set(error, step->line, "the source has %zu bytes but the target has %zu",
                         region_size(program, step->source), region_size(program, step->target));
    if (source.kind != target.kind) {
        bool unpacks = source.kind == KIND_BUFFER;
        unsigned channel = formats[(unpacks ? target : source).format].channel_size;
        if ((unpacks ? step->source.x : step->target.x) % channel)
            return error_set(error, step->line,
                             "the buffer's range must start at a multiple of the channel size, %u",
                             channel);
    }
    return true;
}

/* A GL mapping is aligned to this at least, and OpenCL needs host memory aligned to its type. */
enum { MAPPING_ALIGNMENT = 64 };
/* Every whole number up to this is a float. */
enum { MAX_FLOAT_CONSTANT = 1 << 24 };

static bool validate_element(const Program *program, const Step *step, Error *error) {
    const ActionInfo *info = &actions[step->action];
    uint32_t size = step_vector_size(step);
    if (!size || (step_is_typed(step) && (info->api != API_CL || info->verb != VERB_LAUNCH)))
        return error_set(error, step->line,
                         "type= must be u8, u16 or u32: only OpenCL kernels have others");
    if (action_has(step->action, TRAIT_WORDS_ONLY) && step->element != 4)
        return error_set(error, step->line, "GL shaders work on buffers of type=u32 only");
    if (step->number == NUMBER_FLOAT &&
        (step->kernel != KERNEL_ADD || step->amount > MAX_FLOAT_CONSTANT))
        return error_set(error, step->line, "a launch on floats is an add, with k= up to %d",
                         MAX_FLOAT_CONSTANT);
    if (size > MAPPING_ALIGNMENT && step_bridges(program, step) & ONLY(CL_HOST))
        return error_set(error, step->line, "a cl-host buffer takes vectors of up to %d bytes",
                         MAPPING_ALIGNMENT);
    if ((step->source.x | step->target.x | step->target.width) % size)
        return error_set(error, step->line,
                         "with this type=, ranges must start and end at multiples of %u", size);
    return true;
}

static bool validate_profile(const Program *program, const Step *step, Error *error) {
    if (program->profile != PROFILE_ES)
        return true;
    if (action_has(step->action, TRAIT_DESKTOP))
        return error_set(error, step->line, "OpenGL ES has no %s", actions[step->action].call);
    if (step->action == GL_BLIT && step->source.object == step->target.object)
        return error_set(error, step->line, "OpenGL ES cannot blit within one image");
    if (step->action == GL_DISPATCH_IMAGE &&
        !format_in_es_image_units(program->objects[step->target.object].format))
        return error_set(error, step->line,
                         "compute shaders in OpenGL ES take rgba and r32 images only");
    if (step->action == GL_DISPATCH_IMAGE &&
        (program->objects[step->source.object].layout.is_mutable ||
         program->objects[step->target.object].layout.is_mutable))
        return error_set(error, step->line, "compute shaders in OpenGL ES take no mutable images");
    return true;
}

static bool validate_conversion(const Program *program, const Step *step, Error *error) {
    const ActionInfo *info = &actions[step->action];
    if (step->excess && !step_takes_excess(program, step))
        return error_set(
            error, step->line,
            "excess= is for a launch in GL or OpenCL, GL's clear-attachment and OpenCL's "
            "clear, on a UNORM, SNORM or half image");
    return !action_has(step->action, TRAIT_CONVERTS) ||
           (info->api == API_GL && info->verb != VERB_LAUNCH) ||
           formats[step_format(program, step)].type != CHANNEL_SRGB ||
           error_set(
               error, step->line,
               "this step would decode or encode sRGB, which has no exact result (rule FMT-8)");
}

static bool validate_frame_use(const Program *program, const Step *step, Region region, bool target,
                               Error *error) {
    const Object *object = &program->objects[region.object];
    bool produces = frame_side(program, step->timeline, object) == SIDE_PRODUCER;
    if (action_transfers_ownership(step->action) && object->plane)
        return error_set(error, step->line, "this step covers all planes: name the frame");
    if (action_transfers_ownership(step->action))
        return action_has(step->action, TRAIT_PRODUCER) == produces ||
               error_set(error, step->line, "this step belongs at the other end of the stream");
    if (!produces && target)
        return error_set(error, step->line, "a consumer only reads '%s'", object->name);
    return actions[step->action].api != API_GL || step->action == GL_SAMPLE_FRAME ||
           error_set(error, step->line, "GL reads a frame only with 'launch' and via=external");
}

/* What an object's way of sharing forbids. */
static bool validate_use(const Program *program, const Step *step, bool target, Error *error) {
    const ActionInfo *info = &actions[step->action];
    Region region = target ? step->target : step->source;
    const Object *object = &program->objects[region.object];
    if (object_is_frame(object))
        return validate_frame_use(program, step, region, target, error);
    if (info->api == API_CL && object->bridges & action_unmappable(step->action))
        return error_set(error, step->line,
                         "via=%s is for OpenCL's own objects, and '%s' is shared", info->via,
                         object->name);
    if (object->bridges & action_unmappable(step->action))
        return error_set(error, step->line, "GL cannot map '%s', which is %s", object->name,
                         object_is_imported(object) ? "imported" : "always mapped");
    if (info->api == API_CL && object->access == ACCESS_READ_ONLY && target &&
        action_writes(step->action))
        return error_set(error, step->line, "OpenCL may not write '%s', which is read-only",
                         object->name);
    if (info->api == API_CL && object->access == ACCESS_WRITE_ONLY && !target &&
        info->verb == VERB_LAUNCH)
        return error_set(error, step->line, "a kernel may not read '%s', which is write-only",
                         object->name);
    return object_flag_allows_step(object, step, target, error);
}

static bool validate_renewal(const Program *program, const Step *step, Error *error) {
    const Object *object = &program->objects[step->target.object];
    const char *via = actions[step->action].via;
    if (object->bridges & ~bridges_with(SHARING_RENEWABLE) ||
        object_has_view(program, step->target.object, API_GL) ||
        object_has_view(program, step->target.object, API_CL))
        return error_set(error, step->line,
                         "via=%s is for an object with no view, and not for a frame", via);
    if (object_is(object, SHARING_IMMUTABLE) && action_has(step->action, TRAIT_RESPECIFIES))
        return error_set(error, step->line,
                         "the bridge of '%s' makes its storage immutable: use via=recreate",
                         object->name);
    if (object_is_wrapped(object) && step->timeline != object_home(object))
        return error_set(error, step->line, "only %s, its home in GL, can give '%s' new storage",
                         timeline_name(program, object_home(object)).text, object->name);
    if (object->layout.shape != SHAPE_2D || object->layout.last_level ||
        !region_equal(step->target, region_whole(program, step->target.object)))
        return error_set(error, step->line,
                         "via=%s fills all of a buffer, or of a 2d image with one level", via);
    return true;
}

static bool validate_target_needs(const Program *program, const Step *step, Error *error) {
    const Object *object = &program->objects[step->target.object];
    switch (step->action) {
#define ACTION(...)
#define TARGET_NEEDS(name, condition, words)                                                       \
    case name:                                                                                     \
        return (condition) ||                                                                      \
               error_set(error, step->line, "via=%s needs %s", actions[name].via, words);
#include "program/actions.def"
    default:
        return true;
    }
}

static bool validate_bridge(const Program *program, const Step *step, Error *error) {
    const ActionInfo *info = &actions[step->action];
    bool has_operand = step_has_source(step) || step_has_target(step);
    if (!info->bridges ||
        info->bridges & (has_operand ? step_bridges(program, step) : program_bridges(program)))
        return true;
    if (action_transfers_ownership(step->action))
        return error_set(error, step->line,
                         step_bridges(program, step)
                             ? "the bridge of '%s' has no such '%s'"
                             : "'%s' is not shared, so there is nothing to %s",
                         program->objects[step->target.object].name, verb_names[info->verb]);
    return error_set(error, step->line, "%s",
                     has_operand                ? "this via= is for objects of another bridge"
                     : info->verb == VERB_STALL ? "this stall needs an object with bridge=cuda-gl"
                     : info->verb == VERB_WAIT
                         ? "a wait for another API's fence or event needs an "
                           "object of the bridge that links the two"
                         : "a semaphore needs an object with bridge=opaque-fd");
}

static bool validate_list(const Program *program, const Step *step, Error *error) {
    for (size_t i = 0; i < step->listed_count; i++) {
        const Object *object = &program->objects[step->listed[i]];
        if (!validate_operand(program, step, region_whole(program, step->listed[i]), KIND_ANY,
                              error))
            return false;
        if (!object_passes_by_semaphore(object))
            return error_set(
                error, step->line,
                "list= is for opaque-fd objects without share=mapped, and '%s' is not one",
                object->name);
    }
    return true;
}

bool validate_joined(const Program *program, size_t index, Error *error) {
    const Step *first = &program->steps[index];
    const Step *next = index + 1 < program->step_count ? first + 1 : first;
    return (next->action == CL_LAUNCH_BUFFER && next->timeline == first->timeline &&
            next->kernel == first->kernel && next->element == first->element &&
            next->number == first->number && next->vector_log2 == first->vector_log2 &&
            region_equal(next->source, first->source) &&
            first->target.object != first->source.object &&
            !step_touches(first, next->target.object)) ||
           error_set(
               error, first->line,
               "via=with-next needs the next step to be a launch with the same timeline, kernel, "
               "type and source, and the two targets to be two other buffers");
}

bool validate_step(const Program *program, const Step *step, Error *error) {
    const ActionInfo *info = &actions[step->action];
    if (step_has_source(step) &&
        !validate_operand(program, step, step->source, info->source, error))
        return false;
    if (step_has_target(step) &&
        !validate_operand(program, step, step->target, info->target, error))
        return false;
    if (step_has_source(step) && step_has_target(step) && !action_samples(step->action) &&
        !validate_pair(program, step, error))
        return false;
    if (!shader_inputs_validate(program, step, error) || !validate_surfaces(program, step, error) ||
        !validate_bridge(program, step, error) || !validate_profile(program, step, error) ||
        !validate_list(program, step, error) || !queue_validate_step(program, step, error) ||
        !validate_conversion(program, step, error) ||
        (step_has_source(step) && !validate_use(program, step, false, error)) ||
        (step_has_target(step) && !validate_use(program, step, true, error)) ||
        (action_has(step->action, TRAIT_RENEWS) && !validate_renewal(program, step, error)) ||
        (step_has_target(step) && !validate_target_needs(program, step, error)) ||
        (step_has_element(step) && !validate_element(program, step, error)))
        return false;
    if (action_has(step->action, TRAIT_IN_PLACE) && !region_equal(step->source, step->target))
        return error_set(error, step->line, "this kernel works in place: leave the target out");
    if (step->literal_size && action_has(step->action, TRAIT_UNIFORM) &&
        step_unit_size(program, step) % step->literal_size)
        return error_set(error, step->line,
                         "a clear repeats %u bytes, which value= does not divide",
                         step_unit_size(program, step));
    if (info->verb == VERB_STALL && (!step->amount || step->amount > MAX_STALL_MICROSECONDS))
        return error_set(error, step->line, "a stall lasts from 1us to the limit of 1s");
    if (info->verb == VERB_REPEAT && (!step->amount || step->amount > MAX_EXECUTED_STEPS))
        return error_set(error, step->line, "a block repeats from once to the limit of %d times",
                         MAX_EXECUTED_STEPS);
    return true;
}
