/* What arguments mean, beyond their C types. Private to driver/spelling/.
 *
 * A kind is a word. It names a group of constants, a way of spelling in spelling.c, or else a kind
 * of handle. KIND[N] is an array with its length in argument N, &KIND points at one, and +KIND is
 * where the call stores one. A row of a calls.def has the kinds of the call's first arguments, with
 * _ where the type says enough; and after =, that of its result. */
#pragma once

#include "driver/spelling/spelling.h"

enum { WORD_SIZE = 64 };

typedef struct {
    char text[WORD_SIZE];
} Term;

typedef struct {
    const char *name;
    const char *kind; /* NULL for a number */
    size_t size;
    bool is_integer; /* so that its zero is not NULL */
} TypeInfo;

/* kinds.c */
/* Any type that is not listed is taken for a number of the size of a pointer. */
TypeInfo kinds_type(const char *name);
Term kinds_argument_type(const Call *call, size_t index);
/* What the table of calls says of an argument, or with `count` as the index, of the result. Empty
 * if its type says enough. */
Term kinds_argument(const Call *call, size_t index);

/* constants.c */
/* False if there is no such group. A value that is not in it is given in hexadecimal. */
bool constants_spell(const char *group, Word value, Text *text);
bool constants_have_group(const char *group);
/* The kind of the value that follows this key in an attribute list, or NULL for a number. */
const char *constants_value_kind(const char *group, Word key);

/* structures.c. As a compound literal; false if the type is not known. */
bool structures_spell(Speller *speller, const char *type, const void *structure, Text *text);
/* The arguments of a kernel of kernels/launch.cu. */
void structures_spell_launch(Speller *speller, void *const *arguments, bool on_image, Text *text);

/* spelling.c */
void spell_value(Speller *speller, const char *kind, bool is_integer, Word value, Text *text);
Word spell_load(const void *place, size_t size);
