/* What a door holds during a rehearsal: a run with no driver, in which each call is written down as
 * C and not made (driver/export/). Handles are then symbols, and nothing may be read through them.
 *
 * Most back ends need not know. One that acts on a driver's answer, or touches mapped memory, says
 * here what the exported file does in its place, often with a helper from driver/export/support/.
 * In a format, $v is a Word that is a symbol or a number, $p a pointer and $s a string. */
#pragma once

#include "driver/backend.h"

struct Script {
    Word (*call)(Door *door, const Call *call, const Word *arguments);
    /* A lane has been given its data and its model. */
    void (*begin)(const Lane *lane);
    /* In place of the judge: taking the model through an operation, and comparing an object. */
    void (*follow)(const Lane *lane, uint32_t time);
    void (*compare)(Lane *lane, Api api, uint32_t object);
};
