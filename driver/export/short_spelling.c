/* Rewrites a dry run's statements as a person would write them, without changing any call. */
#include "driver/export/recorder.h"

#include "driver/export/c_text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Each applies to the statements that have `within`. */
static const struct {
    const char *within, *old, *new;
} rewrites[] = {
    {"cl_image_format", ".image_channel_order = ", ""},
    {"cl_image_format", ".image_channel_data_type = ", ""},
    {"cl_image_desc", "{.image_type = ", "{"},
    {"clSetKernelArg(", ", 16, &(cl_uint4)", ", sizeof(cl_uint4), &(cl_uint4)"},
    {"clSetKernelArg(", ", 8, &(cl_uint2)", ", sizeof(cl_uint2), &(cl_uint2)"},
    {"clSetKernelArg(", ", 8, &", ", sizeof(cl_mem), &"},
    {"clSetUserEventStatus(", ", 0)", ", CL_COMPLETE)"},
    /* An offset into a buffer, which may go up from round to round. */
    {"glReadPixels(", ", NULL)", ", (void *)0)"},
    {"glGetTextureSubImage(", ", NULL)", ", (void *)0)"},
};

static void add_float(float value, Text *text) {
    char digits[32];
    for (int count = 1; count <= 9; count++) {
        snprintf(digits, sizeof digits, "%.*g", count, value);
        if (strtof(digits, NULL) == value)
            break;
    }
    text_format(text, "%s%sf", digits, strpbrk(digits, ".e") ? "" : ".0");
}

/* The call's type does not say that its colour is four floats: the image's format does. */
static void spell_color_as_floats(Text *text) {
    const char *start = strstr(text->bytes, "(uint32_t[]){");
    char *next = start ? strchr(start, '{') : NULL;
    Text floats = {0};
    bool is_finite = next;
    for (int i = 0; i < 4 && next; i++) {
        uint32_t bits = (uint32_t)strtoul(next + 1, &next, 0);
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        is_finite &= isfinite(value);
        text_add(&floats, i ? ", " : "(float[]){");
        add_float(value, &floats);
    }
    if (is_finite) {
        char *words = string_format("%.*s", (int)(next - start), start);
        c_text_replace(text, words, floats.bytes);
        free(words);
    }
    text_free(&floats);
}

static bool fills_with_floats(const Recorder *recorder, const Statement *statement) {
    if (statement->place.phase != PHASE_STEPS || !strstr(statement->text, "clEnqueueFillImage("))
        return false;
    const Step *step = &recorder->plan->operations[statement->place.operation].step;
    ChannelType type = formats[step_format(recorder->plan->program, step)].type;
    return type != CHANNEL_UINT && type != CHANNEL_SINT;
}

/* What a context does when it is released does not matter if it never is. */
static bool stays_current(const Recorder *recorder) {
    size_t switches = 0;
    for (size_t i = 0; i < recorder->once.count; i++)
        switches += recorder->once.items[i].sets == CURRENT_GL;
    for (size_t i = 0; i < recorder->run.count; i++)
        switches += recorder->run.items[i].sets == CURRENT_GL;
    return switches == 1;
}

/* The plain harness takes an error in making an object for a feature that the driver lacks. */
static void spell_for_plain_harness(const Recorder *recorder, const Statement *statement,
                                    Text *text) {
    const char *refused = recorder->options->refused_call;
    bool is_bug = refused && (strstr(text->bytes, refused) || string_starts_with(refused, "gl"));
    c_text_replace(
        text,
        "(cl_context_properties[]){CL_CONTEXT_PLATFORM, (cl_context_properties)cl_platform, 0}",
        "NULL");
    /* A context that flushes when it is released orders more, and never less. */
    if (strstr(text->bytes, "as_egl_allows(") &&
        (recorder_cuts(recorder, CUT_GL_SETTINGS) || stays_current(recorder))) {
        c_text_replace(
            text, "EGL_CONTEXT_RELEASE_BEHAVIOR_KHR, EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR, ", "");
        c_text_replace(text, "as_egl_allows(", "");
        c_text_replace(text, "}))", "})");
    }
    /* It is the default. */
    c_text_replace(text, "EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, ",
                   "");
    if (statement->place.phase > PHASE_SETUP || is_bug)
        return;
    if (string_starts_with(text->bytes, "build_cl_program(") && strstr(text->bytes, ", \"\")")) {
        c_text_replace(text, "build_cl_program(", "NEED(clBuildProgram(");
        c_text_replace(text, ", \"\")", ", 0, NULL, NULL, NULL, NULL) == CL_SUCCESS)");
    }
    /* A program with a shader that did not compile does not link. */
    if (string_starts_with(text->bytes, "check_compiled("))
        text_clear(text);
    if (string_starts_with(text_string(text), "CL_NEW(")) {
        c_text_replace(text, "CL_NEW(", "NEED(");
        c_text_replace(text, "&status", "NULL");
    }
    c_text_replace(text, "NO_GL_ERROR()", "NEED(glGetError() == GL_NO_ERROR)");
}

static void rewrite(const Recorder *recorder, Statement *statement, const size_t *merged) {
    Text text = {0};
    symbols_replace(statement->text, merged, &text);
    for (size_t i = 0; i < COUNT_OF(rewrites); i++)
        if (strstr(text_string(&text), rewrites[i].within))
            c_text_replace(&text, rewrites[i].old, rewrites[i].new);
    if (fills_with_floats(recorder, statement))
        spell_color_as_floats(&text);
    if (text.size && recorder->is_plain)
        spell_for_plain_harness(recorder, statement, &text);
    /* A step's number means nothing in this form. */
    const char *comment = strstr(text_string(&text), " /* step ");
    free(statement->text);
    statement->text = string_format(
        "%.*s", (int)(comment ? (size_t)(comment - text.bytes) : text.size), text_string(&text));
    text_free(&text);
}

/* A handle, and not memory that a driver or a thread goes on using. */
static bool can_be_reused(const Symbol *symbol) {
    return symbol->type && !symbol->size && !strstr(symbol->type, "Gate") &&
           !strstr(symbol->type, "CUegl") && !strstr(symbol->type, "DmaBuf");
}

/* For each variable, an earlier one of its name that is out of use by then, or else itself. So the
 * rounds of a block get the same variables. The caller frees the result. */
static size_t *merge_variables(const Recorder *recorder) {
    const Symbols *symbols = &recorder->symbols;
    size_t *merged = memory_zeroed(symbols->count, sizeof(size_t));
    size_t *first = memory_zeroed(symbols->count, sizeof(size_t));
    size_t *last = memory_zeroed(symbols->count, sizeof(size_t));
    Indices kept = {0};
    for (size_t i = 0; i < recorder->run.count; i++) {
        const char *text = recorder->run.items[i].text;
        for (size_t index; (index = symbols_next(&text)) != SIZE_MAX; last[index] = i + 1)
            first[index] = first[index] ? first[index] : i + 1;
    }
    for (size_t i = 0; i < recorder->once.count; i++) {
        const char *text = recorder->once.items[i].text;
        for (size_t index; (index = symbols_next(&text)) != SIZE_MAX;)
            first[index] = 0;
    }
    for (size_t i = 0; i < symbols->count; i++) {
        const Symbol *symbol = &symbols->items[i];
        merged[i] = i;
        if (!first[i] || !can_be_reused(symbol) || plan_is_threaded(recorder->plan))
            continue;
        for (size_t j = 0; j < kept.count && merged[i] == i; j++) {
            size_t other = kept.items[j];
            if (last[other] < first[i] && strcmp(symbols->items[other].text, symbol->text) == 0 &&
                strcmp(symbols->items[other].type, symbol->type) == 0)
                merged[i] = other;
        }
        last[merged[i]] = last[i];
        if (merged[i] == i)
            LIST_ADD(kept, i);
    }
    free(first);
    free(last);
    free(kept.items);
    return merged;
}

/* With one API, "cl0_queue" is "queue", and "t0_cl" is "t0". Other names may be C's own. */
static void shorten_name(Symbol *symbol) {
    char *name = symbol->text;
    size_t stem = strspn(name + 1, "0123456789") + 1;
    bool is_of_object = *name && strchr("btw", *name) && stem > 1;
    if (string_starts_with(name, "cl0_") || string_starts_with(name, "gl0_")) {
        if (strcmp(name + strlen("cl0_"), "log") != 0)
            memmove(name, name + strlen("cl0_"), strlen(name) - strlen("cl0_") + 1);
    } else if (is_of_object &&
               (strcmp(name + stem, "_cl") == 0 || strcmp(name + stem, "_gl") == 0)) {
        name[stem] = '\0';
    }
    symbol->is_named = true;
}

static void name_framebuffer(const Statement *statement, Symbols *symbols) {
    const char *text = statement->text;
    size_t index = symbols_next(&text);
    if (index == SIZE_MAX || !strstr(statement->text, "glBindFramebuffer("))
        return;
    free(symbols->items[index].text);
    symbols->items[index].text = memory_copy_string(
        strstr(statement->text, "GL_READ_") ? "read_framebuffer" : "draw_framebuffer");
    symbols->items[index].is_named = true;
}

/* The model changes the arrays that the objects were filled from, which would puzzle a reader. */
static void introduce_model(Recorder *recorder) {
    for (Statement *next = recorder->run.items; next < recorder->run.items + recorder->run.count;
         next++) {
        if (next->role != ROLE_MODEL || next->place.phase == PHASE_IDLE || !*next->text)
            continue;
        char *text =
            string_format("/* The same on the CPU, for the expected bytes. */\n    %s", next->text);
        free(next->text);
        next->text = text;
        return;
    }
}

static void pool_random_data(Recorder *recorder) {
    enum { MOST_LOOPS = 2 };
    Statements *run = &recorder->run;
    size_t loops = 0;
    for (size_t i = 0; i < run->count; i++)
        loops += strstr(run->items[i].text, RANDOM_BYTE) != NULL;
    if (loops <= MOST_LOOPS)
        return;
    for (Statement *next = run->items; next < run->items + run->count; next++) {
        const char *rest = next->text;
        if (!strstr(rest, RANDOM_BYTE))
            continue;
        recorder->symbols.items[symbols_next(&rest)].is_pooled = true;
        *next->text = '\0';
    }
    char *first = string_format("for (size_t i = 0; i < sizeof data; i++)\n"
                                "        ((uint8_t *)&data)[i]" RANDOM_BYTE "%s%s",
                                *run->items->text ? "\n    " : "", run->items->text);
    free(run->items->text);
    run->items->text = first;
}

void short_spelling_apply(Recorder *recorder, bool has_arrays) {
    size_t *merged = merge_variables(recorder);
    for (size_t i = 0; i < recorder->once.count; i++) {
        rewrite(recorder, &recorder->once.items[i], merged);
        name_framebuffer(&recorder->once.items[i], &recorder->symbols);
    }
    for (size_t i = 0; i < recorder->run.count; i++)
        rewrite(recorder, &recorder->run.items[i], merged);
    for (size_t i = 0; recorder->is_plain && i < recorder->symbols.count; i++)
        if (recorder->symbols.items[i].type)
            shorten_name(&recorder->symbols.items[i]);
    introduce_model(recorder);
    if (has_arrays)
        pool_random_data(recorder);
    free(merged);
}

/* The faces' constants follow each other, so each is the first plus a number. */
static void respell_faces(Text *code, bool as_sums) {
    static const char *const faces[] = {"POSITIVE_X", "NEGATIVE_X", "POSITIVE_Y",
                                        "NEGATIVE_Y", "POSITIVE_Z", "NEGATIVE_Z"};
    for (size_t i = 0; i < COUNT_OF(faces); i++) {
        char *name = string_format("GL_TEXTURE_CUBE_MAP_%s,", faces[i]);
        char *sum = string_format("GL_TEXTURE_CUBE_MAP_%s + %zu,", faces[0], i);
        c_text_replace(code, as_sums ? name : sum, as_sums ? sum : name);
        free(name);
        free(sum);
    }
}

void short_spelling_roll_loops(Text *code) {
    respell_faces(code, true);
    c_text_roll_loops(code);
    respell_faces(code, false);
}

/* "(got + 4)[i]" becomes "got[4 + i]", and "*(got + 4)" becomes "got[4]". */
static void spell_subscripts(Text *code) {
    Text spelled = {0};
    for (const char *next = text_string(code); *next;) {
        bool is_star = string_starts_with(next, " *(");
        bool is_start = is_star || string_starts_with(next, "  (");
        const char *name = next + strlen(" *(");
        const char *plus = is_start ? c_text_skip_token(name) : next;
        const char *close = is_start ? plus + strcspn(plus, "()") : next;
        if (!is_start || !isalpha((unsigned char)*name) || !string_starts_with(plus, " + ") ||
            !string_starts_with(close, is_star ? ")" : ")[i]")) {
            text_append(&spelled, next++, 1);
            continue;
        }
        plus += strlen(" + ");
        text_format(&spelled, "%s%.*s[%.*s%s]", is_star ? " " : "  ",
                    (int)(plus - strlen(" + ") - name), name, (int)(close - plus), plus,
                    is_star ? "" : " + i");
        next = close + strlen(is_star ? ")" : ")[i]");
    }
    text_free(code);
    *code = spelled;
}

void short_spelling_drop_zeros(Text *code) {
    spell_subscripts(code);
    c_text_replace(code, "[0 + ", "[");
    c_text_replace(code, "(0 + ", "(");
    c_text_replace(code, ", 0 + ", ", ");
    c_text_replace(code, " + 0,", ",");
    c_text_replace(code, " + 0)", ")");
    c_text_replace(code, " + 0}", "}");
    c_text_replace(code, " + 0 + ", " + ");
    c_text_replace(code, "(void *)0)", "NULL)");
}
