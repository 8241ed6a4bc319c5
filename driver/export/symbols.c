#include "driver/export/symbols.h"

#include "driver/export/c_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Above any size or coordinate of each width, and far from any round number. */
#define NARROW_BASE ((Word)0x7b3a7001)
#define WIDE_BASE ((Word)1 << 60)
#define MARK "\1"
#define MARK_END "\2"

Word symbols_add(Symbols *symbols, Symbol symbol, bool narrow) {
    Word index = symbols->count;
    symbol.type = symbol.type ? memory_copy_string(symbol.type) : NULL;
    symbol.text = memory_copy_string(symbol.text);
    LIST_ADD(*symbols, symbol);
    return narrow ? NARROW_BASE + index : WIDE_BASE + (index << 32);
}

Symbol *symbols_find(const Symbols *symbols, Word value) {
    Word index = value >= WIDE_BASE ? (value - WIDE_BASE) >> 32 : value - NARROW_BASE;
    return index < symbols->count ? &symbols->items[index] : NULL;
}

static void spell_at(const Symbols *symbols, const Symbol *symbol, size_t offset, Text *text) {
    if (symbol->type)
        text_format(text, MARK "%td" MARK_END, symbol - symbols->items);
    else
        text_add(text, symbol->text);
    if (offset || (symbols->spells_zero && symbol->size))
        text_format(text, " + %zu", offset);
}

bool symbols_spell(const Symbols *symbols, Word value, Text *text) {
    const Symbol *symbol = symbols_find(symbols, value);
    if (symbol)
        spell_at(symbols, symbol, value >= WIDE_BASE ? (uint32_t)value : 0, text);
    return symbol;
}

bool symbols_spell_address(const Symbols *symbols, Word address, Text *text) {
    if (address >= WIDE_BASE)
        return symbols_spell(symbols, address, text);
    for (size_t i = symbols->count; i-- > 0;) {
        const Symbol *block = &symbols->items[i];
        if (block->bytes && address - (Word)block->bytes < block->size) {
            spell_at(symbols, block, address - (Word)block->bytes, text);
            return true;
        }
    }
    return false;
}

size_t symbols_next(const char **text) {
    char *end = strchr(*text, *MARK);
    if (!end)
        return SIZE_MAX;
    size_t index = strtoul(end + 1, &end, 10);
    *text = end + 1;
    return index;
}

void symbols_replace(const char *text, const size_t *others, Text *replaced) {
    for (size_t index = 0; index != SIZE_MAX;) {
        text_append(replaced, text, strcspn(text, MARK));
        index = symbols_next(&text);
        if (index != SIZE_MAX)
            text_format(replaced, MARK "%zu" MARK_END, others[index]);
    }
}

bool symbols_alike(const char *a, const char *b) {
    for (; *a == *b && *a; a++, b++) {
        if (*a == *MARK) {
            a = strchr(a, *MARK_END);
            b = strchr(b, *MARK_END);
        }
    }
    return *a == *b;
}

/* Names come from programs, and must not be those of the headers, whose macros are in capitals. */
static void make_identifier(const char *wish, Text *name) {
    static const char *const prefixes[] = {"cl_", "gbm_", "epoxy_", "pthread_", "dma_", "drm_"};
    bool is_safe = islower((unsigned char)*wish);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        is_safe &= !string_starts_with(wish, prefixes[i]);
    text_add(name, is_safe ? "" : "the_");
    for (; *wish; wish++)
        text_append(name, isalnum((unsigned char)*wish) ? wish : "_", 1);
}

/* The uses of a stem are counted, so that the rounds of a block do not each search from 1. */
static void add_number(Vocabulary *names, Text *name, bool has_first) {
    text_add(name, "_");
    size_t stem = name->size;
    size_t number = ++*vocabulary_count(names, name->bytes) + has_first;
    do {
        name->size = stem;
        text_format(name, "%zu", number++);
    } while (++*vocabulary_count(names, name->bytes) > 1);
}

void symbols_settle(Symbols *symbols, const char *text, const char *taken, Indices *used) {
    Vocabulary names = {0};
    vocabulary_read(&names, taken);
    vocabulary_read(&names, text);
    for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;) {
        Symbol *symbol = &symbols->items[index];
        Text name = {0};
        if (symbol->is_used)
            continue;
        make_identifier(symbol->text, &name);
        if (!symbol->is_named || ++*vocabulary_count(&names, name.bytes) > 1)
            add_number(&names, &name, symbol->is_named);
        LIST_ADD(*used, index);
        free(symbol->text);
        symbol->text = text_take(&name);
        symbol->is_used = true;
    }
    vocabulary_free(&names);
}

void symbols_resolve(const Symbols *symbols, const char *text, Text *resolved) {
    for (size_t index = 0; index != SIZE_MAX;) {
        text_append(resolved, text, strcspn(text, MARK));
        index = symbols_next(&text);
        if (index != SIZE_MAX)
            text_add(resolved, symbols->items[index].text);
    }
}

void symbols_free(Symbols *symbols) {
    for (size_t i = 0; i < symbols->count; i++) {
        free(symbols->items[i].type);
        free(symbols->items[i].text);
    }
    free(symbols->items);
}
