/* What a breach could overwrite if a driver wrongly accepted it, and the padding that keeps that
 * inside its own program's memory. docs/breaches.md has the table. */
#pragma once

#include "program/breach.h"
#include "program/capabilities.h"

/* A breach passes a buffer's end by at most a texel. The rest is for a driver that rounds up. */
enum { OVERRUN_PADDING = 4096 };

/* The bytes that are allocated after the object's end: OVERRUN_PADDING or 0. */
uint32_t overrun_padding(const Program *program, uint32_t object);
/* The same, if they are part of the buffer that this API knows; otherwise 0. */
uint32_t overrun_padding_in(const Program *program, uint32_t object, Api api);

/* Whether the step's breach, if accepted, could write outside the program's memory. */
bool overrun_escapes(const Program *program, const Step *step);
/* Whether it could, on a device that is not the CPU, and its class has not been asked for. */
bool overrun_is_unsafe(const Capabilities *capabilities, const Program *program, const Step *step);
