/* The stack of a thread that crashed, hung or called exit, as plain data that can pass between
 * processes. */
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_FRAMES = 48 };

typedef struct {
    uint64_t offset; /* in the module, as addr2line takes it; with no module, the address */
    char module[256], symbol[128], source[128]; /* each may be empty */
} StackFrame;

typedef struct {
    _Atomic uint32_t count;
    _Atomic bool claimed, done; /* by the first thread to get there, which fills it in */
    int signal;                 /* the fatal one, or 0 */
    StackFrame frames[MAX_FRAMES];
} Stack;

/* Records the calling thread's stack, from the frame that is executing at `innermost`, or with
 * `returns` will return there. It is meant for signal handlers: what is written stays valid if it
 * dies midway. */
void stack_record(Stack *stack, uintptr_t innermost, bool returns);
/* Copies one that a dying driver may have written over. */
void stack_copy(Stack *copy, const Stack *stack);
/* Adds the names and lines that only debugging information has, if addr2line is installed. */
void stack_find_sources(Stack *stack);
/* A line for each frame, innermost first. */
void stack_print(const Stack *stack, size_t most, Text *text);
json_t *stack_to_json(const Stack *stack);
