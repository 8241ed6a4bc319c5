/* Spells a call's arguments as C, for traces and for exported files: constants by name, and arrays,
 * attribute lists and structures by their contents. What handles and data are called is up to the
 * Speller. */
#pragma once

#include "base/text.h"
#include "driver/dispatch/dispatch.h"

typedef struct Speller Speller;

/* A value that a call stores through a pointer. */
typedef struct {
    const char *type, *noun; /* the noun is NULL unless it is a handle */
    void *place;
    size_t size;
} Output;

struct Speller {
    /* Adds the value's name, if it has one. It is not 0. `noun` is NULL unless it is a handle. */
    bool (*name)(Speller *speller, const char *noun, Word value, Text *text);
    /* Adds the name of the variable that receives it. */
    void (*output)(Speller *speller, const Output *output, Text *text);
    /* Adds a pointer that is not NULL: to data, or an offset into a GL buffer. */
    void (*pointer)(Speller *speller, Word address, Text *text);
    /* Adds the name of a long text, such as a kernel's source. */
    void (*source)(Speller *speller, const char *source, Text *text);
};

/* Reads whatever the argument points at. */
void spell_argument(Speller *speller, const Call *call, const Word *arguments, size_t index,
                    Text *text);
/* Its name, and all of those in parentheses. */
void spell_call(Speller *speller, const Call *call, const Word *arguments, Text *text);
/* What kind of handle the call returns, or NULL. */
const char *spell_result_noun(const Call *call);
void spell_result(Speller *speller, const Call *call, Word result, Text *text);
/* As a C string literal, whatever its bytes are. */
void spell_string(const char *string, size_t size, Text *text);
