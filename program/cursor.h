/* Walks a valid program's steps in the order in which they run, going round its repeat blocks. */
#pragma once

#include "program/program.h"

/* Start with `Cursor cursor = {.program = program}`. */
typedef struct {
    const Program *program;
    uint32_t index; /* of the step last returned */
    uint32_t round; /* how often that step has run before */
    uint32_t next, depth;
    struct {
        uint32_t first, rounds_left, outer_round;
    } blocks[MAX_REPEAT_DEPTH];
} Cursor;

/* The next step to run, or NULL. Never a `repeat` or a `done`. */
const Step *cursor_next(Cursor *cursor);
