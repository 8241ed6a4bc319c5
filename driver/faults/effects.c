/* Effects that need no more than an argument's position. */
#include "driver/faults/effects.h"

#include "base/memory.h"

#include <string.h>

static Word *argument_of(const Strike *strike) {
    return &strike->arguments[strike->fault->argument];
}

static uint32_t unit_of(const Strike *strike) {
    return MAX(strike->step->element, 1);
}

/* Or a copy that has been moved could overlap itself, which is an error and no wrong write. */
static bool has_room_to_move(const Step *step) {
    return !step_has_source(step) || step->source.object != step->target.object;
}

bool drop_call(Strike *strike) {
    return strike_answer(strike, 0);
}

bool end_a_unit_short(Strike *strike) {
    if (*argument_of(strike) <= unit_of(strike))
        return false;
    *argument_of(strike) -= unit_of(strike);
    return true;
}

/* Only for a clear, which has no source to read past. */
static bool lengthen(Strike *strike, uint32_t amount) {
    Region target = strike->step->target;
    if (strike_target(strike)->width - target.x - target.width < unit_of(strike))
        return false;
    *argument_of(strike) += amount;
    return true;
}

bool end_a_unit_late(Strike *strike) {
    return lengthen(strike, unit_of(strike));
}

bool end_an_element_late(Strike *strike) {
    return lengthen(strike, 1);
}

bool start_a_unit_early(Strike *strike) {
    if (strike->step->target.x < unit_of(strike) || !has_room_to_move(strike->step))
        return false;
    *argument_of(strike) -= unit_of(strike);
    return true;
}

bool swap_red_and_blue(Strike *strike) {
    uint32_t color[4];
    if (formats[strike_target(strike)->format].channels != COUNT_OF(color))
        return false;
    memcpy(color, (const void *)*argument_of(strike), sizeof color);
    const uint32_t swapped[] = {color[2], color[1], color[0], color[3]};
    *argument_of(strike) = (Word)swapped;
    return strike_answer(strike, strike->call->invoke(strike->arguments));
}

/* Every row then starts too soon, and so stays within the mapping. */
bool narrow_the_pitch(Strike *strike) {
    uint32_t *pitch = (uint32_t *)*argument_of(strike);
    if (strike->step->target.height < 2)
        return false;
    Word mapping = strike->call->invoke(strike->arguments);
    if (mapping)
        *pitch -= object_texel_size(strike_target(strike));
    return strike_answer(strike, mapping);
}
