/* Effects that need no more than an argument's position. */
#include "driver/faults/effects.h"

#include "base/memory.h"

#include <string.h>

static Word *argument_of(const Injection *injection) {
    return &injection->arguments[injection->fault->argument];
}

static uint32_t unit_of(const Injection *injection) {
    return MAX(injection->step->element, 1);
}

/* Or a copy that has been moved could overlap itself, which is an error and no wrong write. */
static bool has_room_to_move(const Step *step) {
    return !step_has_source(step) || step->source.object != step->target.object;
}

bool drop_call(Injection *injection) {
    return injection_answer(injection, 0);
}

bool repeat_call(Injection *injection) {
    injection->call->invoke(injection->arguments);
    return true;
}

static bool shorten(Injection *injection, uint32_t amount) {
    if (*argument_of(injection) <= amount)
        return false;
    *argument_of(injection) -= amount;
    return true;
}

bool end_a_unit_short(Injection *injection) {
    return shorten(injection, unit_of(injection));
}

bool end_an_element_short(Injection *injection) {
    return shorten(injection, 1);
}

/* Only for a clear, which has no source to read past. */
static bool lengthen(Injection *injection, uint32_t amount) {
    Region target = injection->step->target;
    if (injection_target(injection)->width - target.x - target.width < unit_of(injection))
        return false;
    *argument_of(injection) += amount;
    return true;
}

bool end_a_unit_late(Injection *injection) {
    return lengthen(injection, unit_of(injection));
}

bool end_an_element_late(Injection *injection) {
    return lengthen(injection, 1);
}

bool start_a_unit_early(Injection *injection) {
    if (injection->step->target.x < unit_of(injection) || !has_room_to_move(injection->step))
        return false;
    *argument_of(injection) -= unit_of(injection);
    return true;
}

bool swap_red_and_blue(Injection *injection) {
    uint32_t color[4];
    if (formats[injection_target(injection)->format].channels != COUNT_OF(color))
        return false;
    memcpy(color, (const void *)*argument_of(injection), sizeof color);
    const uint32_t swapped[] = {color[2], color[1], color[0], color[3]};
    *argument_of(injection) = (Word)swapped;
    return injection_answer(injection, injection->call->invoke(injection->arguments));
}

/* Every row then starts too soon, and so stays within the mapping. */
bool narrow_the_pitch(Injection *injection) {
    uint32_t *pitch = (uint32_t *)*argument_of(injection);
    if (injection->step->target.height < 2)
        return false;
    Word mapping = injection->call->invoke(injection->arguments);
    if (mapping)
        *pitch -= object_texel_size(injection_target(injection));
    return injection_answer(injection, mapping);
}
