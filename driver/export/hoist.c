/* Splits the helpers into what the bug's calls must come after, and the rest. */
#include "driver/export/runtime.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* One macro, declaration or function, with the comment and the blank line before it. */
typedef struct {
    const char *start, *code, *end;
    const char *body; /* of a function, or NULL */
    bool is_needed;
} Item;

static const char *skip_comments(const char *code) {
    while (isspace((unsigned char)*code) || string_starts_with(code, "/*"))
        code = c_text_skip_token(code);
    return code;
}

static const char *skip_line(const char *code) {
    for (; *code && *code != '\n'; code = c_text_skip_token(code))
        code += code[0] == '\\' && code[1] == '\n';
    return code + (*code == '\n');
}

static Item read_item(const char *start) {
    Item item = {start, skip_comments(start)};
    const char *next = item.code;
    for (int depth = 0; *next && *item.code != '#'; next = c_text_skip_token(next)) {
        if (!depth && string_starts_with(next, ") {"))
            item.body = next + 1;
        depth += (*next == '{') - (*next == '}');
        if (!depth && (*next == ';' || (*next == '}' && item.body)))
            break;
    }
    item.end = skip_line(next);
    return item;
}

/* Whether it defines one of the words: a macro's name, an enumerator, or what is declared outside
 * all brackets. */
static bool defines_any(const Item *item, const Vocabulary *words) {
    bool is_macro = string_starts_with(item->code, "#define ");
    bool is_enum = memmem(item->code, (size_t)(item->end - item->code), "enum ", strlen("enum "));
    const char *next = item->code + (is_macro ? strlen("#define ") : 0);
    bool found = false;
    for (int depth = 0; next < (item->body ? item->body : item->end) && !found;) {
        const char *end = c_text_skip_token(next);
        char after = end[*end == ' '];
        char *word = string_format("%.*s", (int)(end - next), next);
        found = (is_macro || (!depth && strchr(";,=[(", after)) ||
                 (is_enum && !item->body && isupper((unsigned char)*next))) &&
                strcmp(word, "__attribute__") != 0 && strcmp(word, "void") != 0 &&
                vocabulary_has_any(words, word);
        free(word);
        if (is_macro)
            break;
        depth += (*next == '{' || *next == '(') - (*next == '}' || *next == ')');
        next = end;
    }
    return found;
}

/* A function's prototype, or all of anything else. The caller frees it. */
static char *declaration_of(const Item *item) {
    if (item->body)
        return string_format("%.*s;\n", (int)(item->body - item->code), item->code);
    const char *start = item->start + strspn(item->start, "\n");
    return string_format("%.*s", (int)(item->end - start), start);
}

void runtime_hoist(const char *code, Text *helpers, Text *ahead) {
    LIST(Item) items = {0};
    Vocabulary words = {0};
    Text rest = {0};
    Text declarations = {0};
    for (const char *next = text_string(helpers); *skip_comments(next);) {
        LIST_ADD(items, read_item(next));
        next = items.items[items.count - 1].end;
    }
    vocabulary_read(&words, code);
    /* A macro may name what comes after it. */
    for (size_t before = 0; before != words.count;) {
        before = words.count;
        for (Item *item = items.items; item < items.items + items.count; item++) {
            if (item->is_needed || !defines_any(item, &words))
                continue;
            char *declaration = declaration_of(item);
            item->is_needed = true;
            vocabulary_read(&words, declaration);
            free(declaration);
        }
    }
    for (const Item *item = items.items; item < items.items + items.count; item++) {
        char *declaration = declaration_of(item);
        const char *start = item->start + strspn(item->start, "\n");
        text_add(*item->code == '#' ? ahead : &declarations, item->is_needed ? declaration : "");
        if (item->body || !item->is_needed)
            text_format(&rest, "%s%.*s", start > item->start || !rest.size ? "\n" : "",
                        (int)(item->end - start), start);
        free(declaration);
    }
    text_add(ahead, text_string(&declarations));
    text_free(&declarations);
    free(items.items);
    vocabulary_free(&words);
    text_free(helpers);
    *helpers = rest;
}
