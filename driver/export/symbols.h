/* What stands for handles in a dry run. A symbol is a number that no call is otherwise given,
 * and an offset may be added to a wide one. Variables are named last, when it is known which are
 * used; until then, text has marks in their places. Private to driver/export/. */
#pragma once

#include "base/memory.h"
#include "base/text.h"
#include "driver/dispatch/dispatch.h"

typedef struct {
    char *type;           /* NULL for an expression */
    char *text;           /* the expression, or the name that the variable would like */
    bool is_named;        /* after something in the program, and not only after its kind */
    size_t size;          /* of the memory that the file allocates for it, or 0 */
    const uint8_t *bytes; /* where that memory is in the current pass of the dry run, or NULL */
    bool is_used;
    bool is_local; /* so the file does not declare it with the others */
    bool is_log;
    bool is_pooled; /* a member of the struct `data`, which one loop fills with random bytes */
    size_t object;  /* one more than the index of the object whose bytes these are, or 0 */
} Symbol;

typedef struct {
    Symbol *items;
    size_t count, capacity;
    bool spells_zero; /* as an offset into a block, so that the rounds of a loop look alike */
} Symbols;

typedef LIST(size_t) Indices;

Word symbols_add(Symbols *symbols, Symbol symbol, bool narrow);
/* NULL if the value is no symbol. */
Symbol *symbols_find(const Symbols *symbols, Word value);
/* These add the symbol or the place in a block, or return false. */
bool symbols_spell(const Symbols *symbols, Word value, Text *text);
bool symbols_spell_address(const Symbols *symbols, Word address, Text *text);
/* Returns the index of the next variable in the text and moves past it, or returns SIZE_MAX. */
size_t symbols_next(const char **text);
/* Adds the text, with each variable replaced by the one whose index `others` has for it. */
void symbols_replace(const char *text, const size_t *others, Text *replaced);
/* Whether two texts differ only in their variables. */
bool symbols_alike(const char *a, const char *b);
/* Gives each variable in the text a name that `taken` does not have, and lists it in order of use.
 */
void symbols_settle(Symbols *symbols, const char *text, const char *taken, Indices *used);
void symbols_resolve(const Symbols *symbols, const char *text, Text *resolved);
void symbols_free(Symbols *symbols);
