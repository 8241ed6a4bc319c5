#include "program/overrun.h"

#include "program/surface.h"

static Overrun overrun_of(const Program *program, const Step *step) {
    Breach breach = step_breach(program, step);
    Overrun overrun = breaches[breach].overruns[actions[step->action].api];
    /* A call that makes an object has no end to pass, and nothing uses what it makes. */
    return overrun == OVERRUN_END && action_has(step->action, TRAIT_RENEWS) ? OVERRUN_NONE
                                                                            : overrun;
}

/* A buffer can be padded only where the breach passes the end of something smaller than the
 * allocation: imported memory in GL, the host memory under a cl-host buffer, or an OpenCL view. */
static bool wants_padding(const Program *program, const Step *step) {
    const Object *object = &program->objects[step->target.object];
    if (object->kind != KIND_BUFFER || overrun_of(program, step) != OVERRUN_END)
        return false;
    if (!apis[actions[step->action].api].compute)
        return object_is_imported(object);
    return object_is(object, SHARING_HOST) || (step->target.view && !object->bridges);
}

uint32_t overrun_padding(const Program *program, uint32_t object) {
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++)
        if (step->breach && step->target.object == object && step_has_target(step) &&
            wants_padding(program, step))
            return OVERRUN_PADDING;
    return 0;
}

uint32_t overrun_padding_in(const Program *program, uint32_t object, Api api) {
    const Object *declared = &program->objects[object];
    return api == object_origin(declared) && !object_is_imported(declared)
               ? overrun_padding(program, object)
               : 0;
}

static bool ends_in_own_memory(const Program *program, const Step *step) {
    const Object *object = &program->objects[step->target.object];
    if (object->kind != KIND_BUFFER)
        return false;
    if (object_is_imported(object))
        return wants_padding(program, step);
    if (step->target.view) {
        Region range = region_view(program, step->target)->of;
        return (!object->bridges && wants_padding(program, step)) ||
               range.x + range.width + MAX_TEXEL_SIZE <= object->width;
    }
    /* A map writes only the host's memory. Other commands may write a copy of the exact size that
     * the driver keeps on the device. */
    return step->action == CL_RELEASE_HOST;
}

bool overrun_escapes(const Program *program, const Step *step) {
    Overrun overrun = step->breach ? overrun_of(program, step) : OVERRUN_NONE;
    return overrun == OVERRUN_ANYWHERE ||
           (overrun == OVERRUN_END && !ends_in_own_memory(program, step));
}

/* A driver on the CPU can write into a GPU's memory that is mapped for it. */
static bool involves_hardware(const Capabilities *capabilities, const Program *program,
                              const Step *step) {
    bool hardware = !capabilities->apis[actions[step->action].api].software;
    for (uint32_t i = 0; i < program->object_count && !hardware; i++)
        hardware = step_touches(step, i) &&
                   !capabilities->apis[object_origin(&program->objects[i])].software;
    return hardware;
}

bool overrun_is_unsafe(const Capabilities *capabilities, const Program *program, const Step *step) {
    return !(capabilities->asked_breaches >> breaches[step->breach].class & 1U) &&
           overrun_escapes(program, step) && involves_hardware(capabilities, program, step);
}
