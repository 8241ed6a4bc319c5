#include "driver/spelling/kinds.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EGL_LIST_END = 0x3038, LONGEST_INLINE_STRING = 72, DEFAULT_STREAMS = 2, BLOCK_HEIGHT = 5 };

/* One argument, with what its type and the table of calls say of it. */
typedef struct {
    Speller *speller;
    const Call *call;
    const Word *all;
    Word value;
    Term element; /* the type that it points at, if it is a pointer */
    const char *kind;
    Text *text;
} Argument;

static bool is(const char *kind, const char *word) {
    return kind && strcmp(kind, word) == 0;
}

Word spell_load(const void *place, size_t size) {
    uint32_t narrow = 0;
    Word wide = 0;
    memcpy(size == sizeof narrow ? (void *)&narrow : &wide, place, size);
    return narrow | wide;
}

void spell_string(const char *string, size_t size, Text *text) {
    text_add(text, "\"");
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)string[i];
        /* Two question marks could start a trigraph. */
        if (byte == '"' || byte == '\\' || (byte == '?' && i && string[i - 1] == '?'))
            text_format(text, "\\%c", byte);
        else if (byte == '\n' || byte == '\t')
            text_add(text, byte == '\n' ? "\\n" : "\\t");
        else
            text_format(text, byte < ' ' || byte > '~' ? "\\%03o" : "%c", byte);
    }
    text_add(text, "\"");
}

static void spell_text(Speller *speller, const char *string, Text *text) {
    if (strlen(string) > LONGEST_INLINE_STRING)
        speller->source(speller, string, text);
    else
        spell_string(string, strlen(string), text);
}

static bool is_default_stream(const char *kind, Word value) {
    return is(kind, "stream") && value && value <= DEFAULT_STREAMS;
}

static void spell_handle(Speller *speller, const char *noun, Word value, Text *text) {
    if (!speller->name(speller, noun, value, text))
        text_format(text, "%lld", (long long)value);
}

void spell_value(Speller *speller, const char *kind, bool is_integer, Word value, Text *text) {
    if (is(kind, "bits")) {
        text_format(text, value < 10 ? "%llu" : "%#llx", (unsigned long long)value);
    } else if (kind && constants_have_group(kind)) {
        if (!value || !speller->name(speller, NULL, value, text))
            constants_spell(kind, value, text);
    } else if (!value) {
        text_add(text, is_integer ? "0" : "NULL");
    } else if (is(kind, "string")) {
        spell_text(speller, (const char *)value, text);
    } else if (is(kind, "pointer")) {
        speller->pointer(speller, value, text);
    } else if (is(kind, "client-buffer")) {
        text_add(text, "(EGLClientBuffer)(uintptr_t)");
        spell_handle(speller, "texture", value, text);
    } else if (is(kind, "device-pointer")) {
        text_add(text, "(void *)");
        spell_handle(speller, "address", value, text);
    } else if (is_default_stream(kind, value)) {
        text_add(text, value == 1 ? "CU_STREAM_LEGACY" : "CU_STREAM_PER_THREAD");
    } else {
        spell_handle(speller, kind, value, text);
    }
}

static void spell_array(const Argument *a, const char *kind, size_t count) {
    TypeInfo type = kinds_type(a->element.text);
    if (strchr(type.name, '*'))
        type = (TypeInfo){"const char *", kind, sizeof(char *), false};
    Word first = count ? spell_load((const void *)a->value, type.size) : 0;
    bool is_handle = kind && !is(kind, "string") && !constants_have_group(kind);
    if (count == 1 && first && is_handle && !is(kind, "stream")) {
        text_add(a->text, "&");
        spell_value(a->speller, kind, true, first, a->text);
        return;
    }
    text_format(a->text, "(%s[]){%s", type.name, count ? "" : "0");
    for (size_t i = 0; i < count; i++) {
        text_add(a->text, i ? ", " : "");
        spell_value(a->speller, kind, type.is_integer,
                    spell_load((const uint8_t *)a->value + i * type.size, type.size), a->text);
    }
    text_add(a->text, "}");
}

static void spell_outputs(const Argument *a, const char *noun, size_t count) {
    TypeInfo type = kinds_type(a->element.text);
    for (size_t i = 0; i < count; i++) {
        text_add(a->text, i ? ", &" : "&");
        a->speller->output(
            a->speller, &(Output){type.name, noun, (uint8_t *)a->value + i * type.size, type.size},
            a->text);
    }
}

static void spell_list(const Argument *a, const char *keys, Word end) {
    size_t size = kinds_type(a->element.text).size;
    const uint8_t *next = (const uint8_t *)a->value;
    text_format(a->text, "(%s[]){", a->element.text);
    for (Word key; (key = spell_load(next, size)) != end; next += 2 * size) {
        const char *kind = constants_value_kind(keys, key);
        Word value = spell_load(next + size, size);
        constants_spell(keys, key, a->text);
        text_add(a->text, ", ");
        if (kind && !constants_have_group(kind))
            text_format(a->text, "(%s)", a->element.text);
        if (kind && *kind == '&') {
            text_add(a->text, "&");
            value = spell_load((const void *)value, sizeof value);
            kind++;
        }
        spell_value(a->speller, is(kind, "devices") ? "device" : kind, true, value, a->text);
        text_add(a->text, is(kind, "devices") ? ", 0, " : ", ");
        next += is(kind, "devices") ? size : 0;
    }
    constants_spell(keys, end, a->text);
    text_add(a->text, "}");
}

static void spell_words(const Argument *a, const char *before, size_t count, const char *after) {
    text_add(a->text, before);
    for (size_t i = 0; i < count; i++) {
        Word word = spell_load((const uint32_t *)a->value + i, sizeof(uint32_t));
        text_add(a->text, i ? ", " : "");
        if (is(a->element.text, "GLint"))
            text_format(a->text, "%d", (int32_t)word);
        else
            text_format(a->text, word < 255 ? "%u" : "%#x", (uint32_t)word);
    }
    text_add(a->text, after);
}

static void spell_floats(const Argument *a) {
    const float *color = (const float *)a->value;
    for (size_t i = 0; i < 4; i++) {
        text_add(a->text, i ? ", " : "(GLfloat[]){");
        if (isfinite(color[i]))
            text_format(a->text, "%.9g", color[i]);
        else
            text_add(a->text, isnan(color[i]) ? "NAN" : color[i] < 0 ? "-INFINITY" : "INFINITY");
    }
    text_add(a->text, "}");
}

static void spell_sub_buffer(const Argument *a) {
    text_add(a->text, "&");
    structures_spell(a->speller, "cl_buffer_region", (const void *)a->value, a->text);
}

/* A vector of two is a width and a height, or two layers. They are small, and no handle is. */
static void spell_kernel_argument(const Argument *a) {
    const uint32_t *words = (const uint32_t *)a->value;
    size_t size = a->all[2];
    if (size != sizeof(Word)) {
        spell_words(a, "&(cl_uint4){{", 4, "}}");
    } else if (words[1] <= 1U << 14 && words[0] <= 1U << (words[1] ? 30 : 14)) {
        spell_words(a, "&(cl_uint2){{", 2, "}}");
    } else {
        text_add(a->text, "&");
        spell_value(a->speller, "mem", false, spell_load(words, size), a->text);
    }
}

static bool spell_by_kind(const Argument *a) {
    if (is(a->kind, "EGL-list"))
        spell_list(a, "EGL-keys", EGL_LIST_END);
    else if (is(a->kind, "GLX-list"))
        spell_list(a, "GLX-keys", 0);
    else if (is(a->kind, "CL-list"))
        spell_list(a, "CL-keys", 0);
    else if (is(a->kind, "triple"))
        spell_array(a, NULL, 3);
    else if (is(a->kind, "sub-buffer"))
        spell_sub_buffer(a);
    else if (is(a->kind, "floats"))
        spell_floats(a);
    else if (is(a->kind, "color"))
        spell_words(a, is(a->element.text, "GLint") ? "(int32_t[]){" : "(uint32_t[]){", 4, "}");
    else if (is(a->kind, "kernel-argument"))
        spell_kernel_argument(a);
    else if (is(a->kind, "launch"))
        structures_spell_launch(a->speller, (void *const *)a->value, a->all[BLOCK_HEIGHT] > 1,
                                a->text);
    else if (is(a->kind, "by-value"))
        structures_spell(a->speller, a->element.text, (const void *)a->value, a->text);
    else
        return false;
    return true;
}

/* KIND[N], &KIND and +KIND. */
static bool spell_marked(const Argument *a) {
    Term noun;
    const char *start = a->kind + strspn(a->kind, "&+");
    const char *bracket = strchr(start, '[');
    if (!bracket && start == a->kind)
        return false;
    snprintf(noun.text, sizeof noun.text, "%.*s", (int)strcspn(start, "["), start);
    size_t count = bracket ? (uint32_t)a->all[strtoul(bracket + 1, NULL, 10)] : 1;
    (*a->kind == '+' ? spell_outputs : spell_array)(a, *noun.text ? noun.text : NULL, count);
    return true;
}

/* A pointer of which only the type is known. A list of handles comes after its length. */
static void spell_pointer(const Argument *a, size_t index, bool is_const) {
    TypeInfo element = kinds_type(a->element.text);
    Text structure = {0};
    if (a->call->failing == FAILS_LAST && index + 1 == a->call->count)
        text_add(a->text, "&status");
    else if (!is_const)
        spell_outputs(a, element.kind && !constants_have_group(element.kind) ? element.kind : NULL,
                      1);
    else if (element.kind && index)
        spell_array(a, element.kind, (uint32_t)a->all[index - 1]);
    else if (structures_spell(a->speller, element.name, (const void *)a->value, &structure))
        text_format(a->text, "&%s", structure.bytes);
    else
        a->speller->pointer(a->speller, a->value, a->text);
    text_free(&structure);
}

void spell_argument(Speller *speller, const Call *call, const Word *arguments, size_t index,
                    Text *text) {
    Term name = kinds_argument_type(call, index);
    Term listed = kinds_argument(call, index);
    TypeInfo type = kinds_type(name.text);
    Argument a = {
        speller, call, arguments, arguments[index], .kind = *listed.text ? listed.text : type.kind,
        text};
    bool is_const = string_starts_with(name.text, "const ");
    char *star = strrchr(name.text, '*');
    if (star && a.value) {
        const char *start = name.text + (is_const ? strlen("const ") : 0);
        snprintf(a.element.text, sizeof a.element.text, "%.*s",
                 (int)(star - start) - (star[-1] == ' '), start);
        if (!a.kind) {
            spell_pointer(&a, index, is_const);
            return;
        }
        if (spell_marked(&a) || spell_by_kind(&a))
            return;
    }
    spell_value(speller, a.kind, type.is_integer, a.value, text);
}

void spell_call(Speller *speller, const Call *call, const Word *arguments, Text *text) {
    text_format(text, "%s(", call->name);
    for (size_t i = 0; i < call->count; i++) {
        text_add(text, i ? ", " : "");
        spell_argument(speller, call, arguments, i, text);
    }
    text_add(text, ")");
}

static const char *result_kind(const Call *call) {
    static _Thread_local Term listed;
    listed = kinds_argument(call, call->count);
    return *listed.text ? listed.text : kinds_type(call->result_type).kind;
}

const char *spell_result_noun(const Call *call) {
    const char *kind = result_kind(call);
    return kind && !constants_have_group(kind) && !is(kind, "string") && !is(kind, "pointer")
               ? kind
               : NULL;
}

void spell_result(Speller *speller, const Call *call, Word result, Text *text) {
    spell_value(speller, result_kind(call), kinds_type(call->result_type).is_integer, result, text);
}
