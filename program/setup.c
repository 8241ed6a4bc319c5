#include "program/setup.h"

#include "program/frames.h"
#include "program/surface.h"

const char *const setup_names[SETUP_COUNT] = {
    "unwritten",       "written-first", "parameters-last", "default-parameters",
    "levels-reversed", "by-name",       "write-discard"};

static const char *const needs[SETUP_COUNT] = {
    "an object that is not a frame",
    "a written GL object with no EGLImage, and no bridge but gl-gl, cl-host, cuda-gl and cl-gl",
    "a texture that GL allocates",
    "a texture that GL allocates, in a format that is not an integer one",
    "a texture with storage=mutable and several levels",
    "a buffer or an immutable texture that desktop GL allocates",
    "a cuda-gl object with no flag that CUDA never reads, and writes whole after each acquire",
};

static bool overwrites(const Program *program, const Step *step, uint32_t object) {
    return step_has_target(step) && step->target.object == object &&
           !(step_has_source(step) && step->source.object == object) &&
           step->churn != CHURN_DISCARD && !action_uses_surface(step->action, true) &&
           region_size(program, step->target) == object_size(&program->objects[object]);
}

/* CUGL-7. The write is in the same block as its acquire, so that this holds in every round. */
static bool is_only_overwritten(const Program *program, uint32_t object) {
    bool is_discarded = false;
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        bool is_in_cuda = actions[step->action].api == API_CUDA && step_touches(step, object);
        if (is_in_cuda && action_is_access(step->action)) {
            if (!overwrites(program, step, object))
                return false;
            is_discarded = false;
        } else if (is_in_cuda || action_is_block_mark(step->action)) {
            if (is_discarded)
                return false;
            is_discarded = step->action == CUDA_ACQUIRE_GL;
        }
    }
    return !is_discarded;
}

static unsigned setup_fitting(const Program *program, const Object *object) {
    const Layout *layout = &object->layout;
    const BridgeSet keep_contents = ONLY(GL_GL) | ONLY(CL_HOST) | ONLY(CUDA_GL) | ONLY(CL_GL);
    if (object_is_frame(object))
        return 0;
    bool is_in_gl = object_origin(object) == API_GL;
    bool is_allocated = is_in_gl && !object_is(object, SHARING_IMMUTABLE);
    bool is_texture =
        is_allocated && object->kind == KIND_IMAGE && layout->shape != SHAPE_RENDERBUFFER;
    const bool fits[SETUP_COUNT] = {
        true,
        is_in_gl && !(object->setup >> SETUP_UNWRITTEN & 1U) && !object->egl_image &&
            !(object->bridges & ~keep_contents),
        is_texture,
        /* An integer texture is incomplete with the default filters. */
        is_texture && !format_is_integer(object->format),
        is_texture && layout->is_mutable && layout->last_level,
        program->profile != PROFILE_ES &&
            (object->kind == KIND_BUFFER ? is_allocated : is_texture && !layout->is_mutable),
        /* The steps are searched only where it is asked for. */
        object->setup >> SETUP_WRITE_DISCARD & 1U && object->bridges == ONLY(CUDA_GL) &&
            !object->flag && is_only_overwritten(program, (uint32_t)(object - program->objects)),
    };
    unsigned fitting = 0;
    for (ObjectSetup setup = 0; setup < SETUP_COUNT; setup++)
        fitting |= (unsigned)fits[setup] << setup;
    return fitting;
}

unsigned object_setup(const Program *program, const Object *object) {
    return object->setup ? object->setup & setup_fitting(program, object) : 0;
}

bool setup_validate(const Program *program, Error *error) {
    for (size_t i = 0; i < program->object_count; i++) {
        const Object *object = &program->objects[i];
        unsigned unfit = object->setup & ~object_setup(program, object);
        if (unfit)
            return error_set(error, object->line, "setup=%s is for %s",
                             setup_names[__builtin_ctz(unfit)], needs[__builtin_ctz(unfit)]);
    }
    return true;
}
