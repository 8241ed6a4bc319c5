#include "triage/report/ticket.h"

#include "triage/report/standing.h"

#include <string.h>

/* The page has all of the output. Trackers limit the length of a description. */
enum { OUTPUT_LINES = 20 };

Rate ticket_rate(const SavedFinding *saved) {
    Rate rate = rate_from_json(json_object_get(saved->json, "rate"));
    return rate.runs ? rate : rate_of_program(&saved->program);
}

/* Less its quotations from the stack and the kernel log, which are given in full. */
void ticket_add_detail(const SavedFinding *saved, Text *text) {
    bool quoted = false;
    for (const char *line = field_text(saved->json, "detail"); *line;) {
        size_t length = strcspn(line, "\n");
        length += line[length] != '\0';
        quoted = strncmp(line, "Stack:\n", length) == 0 ||
                 strncmp(line, "Kernel log:\n", length) == 0 || (quoted && *line == ' ');
        if (!quoted)
            text_append(text, line, length);
        line += length;
    }
}

void ticket_add_stack(const SavedFinding *saved, Text *text) {
    const json_t *stack = json_object_get(saved->json, "stack");
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *frame = json_array_get(stack, i);
        const char *symbol = field_text(frame, "symbol");
        const char *source = field_text(frame, "source");
        text_format(text, "#%-2zu %s%s%s+%s%s%s\n", i, symbol, *symbol ? " in " : "",
                    field_text(frame, "module"), field_text(frame, "offset"), *source ? " at " : "",
                    source);
    }
}

void ticket_add_kernel_log(const json_t *owner, Text *text) {
    const json_t *lines = json_object_get(json_object_get(owner, "kernel_log"), "lines");
    FOR_EACH_ITEM (line, lines)
        if (json_is_string(line))
            text_format(text, "%s\n", json_string_value(line));
}

void ticket_add_drivers(const json_t *owner, bool libraries, Text *text) {
    const json_t *drivers = json_object_get(owner, "drivers");
    FOR_EACH_ITEM (driver, drivers) {
        const json_t *list = json_object_get(driver, "libraries");
        text_format(text, "%s: %s (%s), version %s\n", field_text(driver, "api"),
                    field_text(driver, "name"), field_text(driver, "vendor"),
                    field_text(driver, "version"));
        for (size_t j = 0; libraries && j < json_array_size(list); j++) {
            const char *build = field_text(json_array_get(list, j), "build_id");
            text_format(text, "  %s%s%s\n", field_text(json_array_get(list, j), "path"),
                        *build ? ", build id " : "", build);
        }
    }
}

/* Indented, which Markdown takes as a literal block, and which reads well anywhere else. Clears
 * `body`. */
static void add_section(Text *text, const char *title, Text *body) {
    if (body->size)
        text_format(text, "\n%s:\n\n", title);
    for (const char *line = text_string(body); *line;) {
        size_t length = strcspn(line, "\n");
        text_format(text, "%s%.*s\n", length ? "    " : "", (int)length, line);
        line += length + (line[length] != '\0');
    }
    text_clear(body);
}

static void add_words(const json_t *words, Text *text) {
    FOR_EACH_ITEM (word, words)
        if (json_is_string(word))
            text_format(text, "%s%s", text->size ? ", " : "", json_string_value(word));
}

static void add_variants(const json_t *variants, Text *text) {
    FOR_EACH_ITEM (variant, variants)
        text_format(text, "%s%s (%s)", text->size ? "; " : "", field_text(variant, "trigger"),
                    field_text(variant, "program"));
}

void ticket_list_traits(const SavedFinding *saved, TraitVisitor *visit, Text *output) {
    const json_t *trigger = json_object_get(saved->json, "trigger");
    Text standing = {0};
    Text extent = {0};
    Text variants = {0};
    standing_print(saved, &standing);
    add_words(json_object_get(trigger, "does_not_matter"), &extent);
    add_variants(json_object_get(saved->json, "variants"), &variants);
    const char *const traits[][2] = {
        {"Title", field_text(saved->json, "title")},
        {"Status", text_string(&standing)},
        {"Unconfirmed", saved_is_unconfirmed(saved) ? "its program did not fail again" : ""},
        {"Severity", field_text(saved->json, "severity")},
        {"File against", field_text(saved->json, "api")},
        {"Trigger", field_text(trigger, "matters")},
        {"Does not matter", text_string(&extent)},
        {"Variants", text_string(&variants)}};
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        if (*traits[i][1])
            visit(output, traits[i][0], traits[i][1]);
    text_free(&standing);
    text_free(&extent);
    text_free(&variants);
}

static void add_trait(Text *text, const char *label, const char *value) {
    text_format(text, "%s: %s\n", label, value);
}

static void add_summary(const SavedFinding *saved, Text *text) {
    const json_t *json = saved->json;
    ticket_list_traits(saved, add_trait, text);
    text_format(text, "Signature: %s\nBridge: %s\n", field_text(json, "signature"),
                field_text(json, "bridge"));
    if (*field_text(json, "gl_platform"))
        text_format(text, "GL: the %s profile, on the %s platform\n",
                    field_text(json, "gl_profile"), field_text(json, "gl_platform"));
    if (saved->known)
        text_format(text, "Known as: %s\n", field_text(json, "known_as"));
    text_format(text, "Hits while fuzzing: %lu\n", field_count(json, "hits"));
    if (ticket_rate(saved).runs) {
        text_add(text, "The program failed in ");
        rate_print(ticket_rate(saved), text);
    }
}

static void add_rules(const json_t *cited, Text *text) {
    FOR_EACH_ITEM (rule, cited)
        text_format(text, "%s%s: %s\n", field_text(rule, "id"),
                    json_is_true(json_object_get(rule, "policy"))
                        ? " (our reading of an unclear specification)"
                        : "",
                    field_text(rule, "text"));
}

static void add_commands(const json_t *json, Text *text) {
    const char *load = field_text(json, "load");
    bool loaded = !strcmp(load, "gpu") || !strcmp(load, "cpu") || !strcmp(load, "both");
    text_format(text,
                "fencepost replay program.fp%s%s\n"
                "fencepost export program.fp -o bug.c   # plain C that needs no Fencepost\n",
                loaded ? " --load " : "", loaded ? load : "");
}

static const char *last_lines(const Text *text, size_t count) {
    size_t start = text->size - (text->size > 0);
    while (start && (text->bytes[start - 1] != '\n' || --count))
        start--;
    return text_string(text) + start;
}

void ticket_write(const SavedFinding *saved, Text *text) {
    const json_t *json = saved->json;
    Text body = {0};
    text_format(text, "%s: %s\n", field_text(json, "call"), field_text(json, "symptom"));
    add_summary(saved, &body);
    add_section(text, "Summary", &body);
    ticket_add_drivers(json, true, &body);
    add_section(text, "Drivers", &body);
    ticket_add_detail(saved, &body);
    add_section(text, "What happens", &body);
    ticket_add_stack(saved, &body);
    add_section(text, "Stack trace", &body);
    ticket_add_kernel_log(json, &body);
    add_section(text, "Kernel log", &body);
    text_add(&body, last_lines(&saved->output, OUTPUT_LINES));
    add_section(text, "The end of the driver's output", &body);
    add_rules(json_object_get(json, "rules"), &body);
    add_section(text, "Why the sequence is legal", &body);
    if (saved->has_program) {
        text_add(&body, text_string(&saved->listing));
        add_section(text, "program.fp", &body);
        add_commands(json, &body);
        add_section(text, "To reproduce it", &body);
    }
    text_free(&body);
}
