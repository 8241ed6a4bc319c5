/* Checks that a program is well formed and within the limits: everything that does not depend on
 * the order of its steps. The Error may be NULL. */
#pragma once

#include "program/program.h"

bool validate_object(const Program *program, const Object *object, Error *error);
bool validate_view(const Program *program, const View *view, Error *error);
/* Parts of validate_object and validate_step, in validate_layout.c. */
bool validate_layout(const Program *program, const Object *object, Error *error);
bool validate_bounds(const Program *program, Region region, uint32_t line, Error *error);
bool validate_surfaces(const Program *program, const Step *step, Error *error);
/* Whether the step could have several layers of this region's object as an operand. */
bool validate_takes_layers(const Program *program, Action action, Region region);
bool validate_stream(const Program *program, size_t index, Error *error);
/* Whether one kernel can perform the launch at `index` and the step after it. */
bool validate_joined(const Program *program, size_t index, Error *error);
bool validate_step(const Program *program, const Step *step, Error *error);
bool validate_program(const Program *program, Error *error);

/* What the steps cost when they run; blocks are balanced. Sums stop growing past the limits. */
typedef struct {
    uint64_t steps, memory, traffic;
} Cost;

Cost validate_cost(const Program *program);
