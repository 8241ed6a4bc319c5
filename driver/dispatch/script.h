/* What a dispatcher holds during a dry run: a run with no driver, in which each call is written
 * down as C and not made (driver/export/). Handles are then symbols, and nothing may be read
 * through them.
 *
 * Most back ends need not know. One that acts on a driver's answer, or touches mapped memory, says
 * here what the exported file does in its place, often with a helper from driver/export/runtime/.
 * In a format, $w is a symbol or number the size of a Word, $n one the size of an int, $p a pointer
 * to data and $s a string. */
#pragma once

#include "base/memory.h"
#include "driver/dispatch/dispatch.h"
#include "oracle/plan.h"

#include <string.h>

typedef struct Lane Lane;

struct Script {
    Word (*call)(Dispatch *dispatch, const Call *call, const Word *arguments);
    /* A lane has been given its data and its model. */
    void (*begin)(const Lane *lane);
    /* In place of verify.c: taking the model through an operation, and comparing an object. */
    void (*follow)(const Lane *lane, uint32_t time);
    void (*compare)(Lane *lane, Api api, uint32_t object);
};

/* These need a script. */
void script_line(Dispatch *dispatch, const char *format, ...);
/* A new variable of the file, whose symbol fits an int if that is its type. */
Word script_variable(Dispatch *dispatch, const char *type, const char *name);
/* Symbols for expressions, which fit a Word and an int. */
Word script_wide(Dispatch *dispatch, const char *format, ...);
int script_narrow(Dispatch *dispatch, const char *format, ...);
/* Gives a name to memory that the file is to allocate too. */
void script_block(Dispatch *dispatch, const void *bytes, size_t size, const char *name);
/* Closes the stall's gate, and returns its variable. To open it completes the event, if any. */
Word script_gate(Dispatch *dispatch, const Operation *stall, const void *user_event);

/* These work with or without one. Every copy to or from a driver's memory goes through them. */
static inline void dispatch_copy(Dispatch *dispatch, void *target, const void *source,
                                 size_t size) {
    if (dispatch->script)
        script_line(dispatch, "memcpy($p, $p, $w);", target, source, size);
    else
        memcpy(target, source, size);
}

static inline void dispatch_copy_rows(Dispatch *dispatch, uint8_t *target, size_t target_pitch,
                                      const uint8_t *source, size_t source_pitch, size_t size,
                                      size_t count) {
    if (dispatch->script)
        script_line(dispatch, "copy_rows($p, $w, $p, $w, $w, $w);", target, target_pitch, source,
                    source_pitch, size, count);
    for (size_t i = 0; i < count && !dispatch->script; i++)
        memcpy(target + i * target_pitch, source + i * source_pitch, size);
}

/* The caller frees the copy. */
static inline uint8_t *dispatch_keep(Dispatch *dispatch, const void *source, size_t size,
                                     const char *name) {
    uint8_t *copy = memory_uninitialized(size);
    if (dispatch->script)
        script_block(dispatch, copy, size, name);
    dispatch_copy(dispatch, copy, source, size);
    return copy;
}
