#include "triage/report/ticket/ticket.h"

#include "base/file.h"
#include "triage/dry_calls.h"
#include "triage/report/ticket/citations.h"
#include "triage/report/ticket/markdown.h"
#include "triage/report/ticket/ticket_failure.h"
#include "triage/report/ticket/ticket_trigger.h"
#include "triage/store/finding_store.h"

#include <stdlib.h>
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

static void add_driver(const json_t *driver, Text *text) {
    text_format(text, "%s: %s (%s), version %s\n", field_text(driver, "api"),
                field_text(driver, "name"), field_text(driver, "vendor"),
                field_text(driver, "version"));
}

void ticket_add_drivers(const json_t *owner, Text *text) {
    FOR_EACH_ITEM (driver, json_object_get(owner, "drivers"))
        add_driver(driver, text);
}

static void add_frequency(const SavedFinding *saved, Text *words) {
    Rate rate = ticket_rate(saved);
    uint64_t hits = field_count(saved->json, "hits");
    if (rate.failures && rate.failures == rate.runs) {
        text_format(words, "in every run (%lu of %lu).", rate.failures, rate.runs);
    } else if (rate.failures) {
        text_add(words, "in ");
        rate_print(rate, words);
        text_add(words, ".");
    } else {
        text_format(words, "seen %lu time%s while fuzzing, ", hits, plural(hits));
        if (rate.runs)
            text_format(words, "but not in %lu replays of its program alone.", rate.runs);
        else
            text_add(words, "and not yet replayed.");
    }
}

static void add_summary(const SavedFinding *saved, Text *text) {
    static const char *const harms[SEVERITY_COUNT] = {"wrong data, with no error reported.",
                                                      "a crash.",
                                                      "a hang.",
                                                      "a valid call is refused.",
                                                      "a leak.",
                                                      "an invalid call does not get its error."};
    const json_t *json = saved->json;
    Text words = {0};
    text_add(text, "# ");
    markdown_add_text(text, saved->title);
    text_add(text, "\n\n");
    text_add(&words, saved->driver);
    markdown_add_item(text, "- **Driver:** ", &words);
    if (*field_text(json, "gl_platform"))
        text_format(&words, "%s, on the %s platform",
                    strcmp(field_text(json, "gl_profile"), "es") == 0 ? "OpenGL ES"
                                                                      : "core profile",
                    field_text(json, "gl_platform"));
    markdown_add_item(text, "- **GL context:** ", &words);
    text_format(text, "- **Severity:** %s\n", harms[finding_severity(saved->finding)]);
    add_frequency(saved, &words);
    markdown_add_item(text, "- **How often:** ", &words);
    text_free(&words);
}

/* A rule may have a source for each API, with "; " between them. Adds those that concern these. */
static void add_own_sources(const char *sources, ApiSet used, Text *text) {
    static const char *const starts[API_COUNT][2] = {
        [API_GL] = {"OpenGL", "EGL"}, [API_CL] = {"OpenCL"}, [API_CUDA] = {"CUDA", "cuda"}};
    for (const char *next = sources; *next;) {
        size_t size = strcspn(next, ";");
        bool is_foreign = false;
        for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
            for (size_t i = 0; i < COUNT_OF(*starts) && starts[api][i]; i++)
                is_foreign |= !(used >> api & 1U) && string_starts_with(next, starts[api][i]);
        if (!is_foreign)
            text_format(text, "%s%.*s", text->size ? "; " : "", (int)size, next);
        next += size + strspn(next + size, "; ");
    }
    if (!text->size)
        text_add(text, sources);
}

static void add_specification(const SavedFinding *saved, Text *text) {
    /* No rule of ordering or conversion is in question where one call crashes or misses a check. */
    bool is_one_call = finding_is_missed_error(saved->finding) ||
                       (saved->finding->kind == FINDING_CRASH && saved->program.step_count == 1);
    const json_t *cited = is_one_call ? NULL : json_object_get(saved->json, "rules");
    const char *own =
        saved->finding->kind == FINDING_LEAK ? NULL : citation_of_call(saved->finding->call);
    Text words = {0};
    if (!own && !json_array_size(cited))
        return;
    markdown_add_heading(text, "Specification");
    if (own)
        text_format(&words, "For %s: %s.", saved->finding->call, own);
    markdown_add_paragraph(text, &words);
    if (json_array_size(cited))
        text_add(text, "\nThe program keeps to these rules, or relies on them:\n\n");
    FOR_EACH_ITEM (rule, cited) {
        const char *source = citation_of_rule(field_text(rule, "id"));
        Text sources = {0};
        if (source)
            add_own_sources(source, program_used_apis(&saved->program), &sources);
        bool is_policy = json_is_true(json_object_get(rule, "policy"));
        text_format(&words, "%s (%s%s%s)", field_text(rule, "text"),
                    is_policy ? "our reading, where the specifications leave room" : "",
                    is_policy && source ? "; " : "",
                    source      ? sources.bytes
                    : is_policy ? ""
                                : field_text(rule, "id"));
        markdown_add_item(text, "- ", &words);
        text_free(&sources);
    }
    text_free(&words);
}

static void add_commands(const json_t *json, Text *text) {
    const char *load = field_text(json, "load");
    bool loaded = !strcmp(load, "gpu") || !strcmp(load, "cpu") || !strcmp(load, "both");
    markdown_add_heading(text, "To reproduce it");
    text_format(
        text,
        "\n`repro.c` is plain C that needs nothing of Fencepost, and its first lines say how "
        "to build and run it. With Fencepost, and the program at the end of this report:\n\n"
        "    fencepost replay program.fp%s%s\n"
        "    fencepost export program.fp -o repro.c\n",
        loaded ? " --load " : "", loaded ? load : "");
}

static const char *last_lines(const Text *text, size_t count) {
    size_t start = text->size - (text->size > 0);
    while (start && (text->bytes[start - 1] != '\n' || --count))
        start--;
    return text_string(text) + start;
}

/* Those that the program uses, or all if that cannot be told. */
static void add_libraries(const SavedFinding *saved, Text *text) {
    ApiSet used = program_used_apis(&saved->program) | 1U << saved->finding->api;
    FOR_EACH_ITEM (driver, json_object_get(saved->json, "drivers")) {
        const char *name = field_text(driver, "api");
        bool is_unused = strcmp(name, EXPORTER_NAME) == 0 &&
                         !(program_bridges(&saved->program) & ONLY(OPAQUE_FD));
        for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
            is_unused |= strcmp(name, apis[api].name) == 0 && !(used >> api & 1U);
        if (is_unused && saved->is_legal)
            continue;
        add_driver(driver, text);
        FOR_EACH_ITEM (library, json_object_get(driver, "libraries")) {
            const char *build = field_text(library, "build_id");
            text_format(text, "  %s%s%s\n", field_text(library, "path"),
                        *build ? ", build id " : "", build);
        }
    }
}

/* The frames of the tool that made the call say nothing to the driver's engineer. */
static void add_driver_frames(const SavedFinding *saved, Text *text) {
    ticket_add_stack(saved, text);
    const char *own = text->size ? strstr(text->bytes, "fencepost-worker+") : NULL;
    const char *end = own ? memrchr(text->bytes, '\n', (size_t)(own - text->bytes)) : NULL;
    if (end) {
        text->size = (size_t)(end + 1 - text->bytes);
        text->bytes[text->size] = '\0';
    }
}

void ticket_write(const SavedFinding *saved, Text *text) {
    Text lines = {0};
    add_summary(saved, text);
    ticket_add_calls(saved, text);
    ticket_add_expected_and_got(saved, text);
    add_driver_frames(saved, &lines);
    markdown_add_block(text, "Stack trace:", &lines);
    ticket_add_kernel_log(saved->json, &lines);
    markdown_add_block(text, "Kernel log:", &lines);
    text_add(&lines, last_lines(&saved->output, OUTPUT_LINES));
    markdown_add_block(text, "The end of the driver's output:", &lines);
    ticket_add_what_matters(saved, text);
    ticket_add_workarounds(saved, text);
    add_specification(saved, text);
    if (saved->has_program)
        add_commands(saved->json, text);
    markdown_add_heading(text, "Details");
    add_libraries(saved, &lines);
    markdown_add_block(text, "Drivers:", &lines);
    text_add(&lines, saved->has_program ? text_string(&saved->listing) : "");
    markdown_add_block(text, "program.fp:", &lines);
    text_free(&lines);
}

static Platform platform_of(const SavedFinding *saved) {
    for (Platform i = 0; i < PLATFORM_COUNT; i++)
        if (strcmp(field_text(saved->json, "gl_platform"), platform_names[i]) == 0)
            return i;
    return PLATFORM_DEVICE;
}

/* Only minimizing traces a real run. The calls are saved, so that the page has them too. */
static bool add_missing_calls(const char *folder, Error *error) {
    SavedFinding saved = saved_load(folder);
    json_t *calls = saved.json && saved.is_legal && !json_object_get(saved.json, "calls") &&
                            finding_has_own_program(saved.finding)
                        ? dry_calls_list(&saved.program, saved.finding, platform_of(&saved))
                        : NULL;
    bool added = !calls || finding_store_add_calls(folder, calls, error);
    json_decref(calls);
    saved_free(&saved);
    return added;
}

bool ticket_save(const char *folder, Error *error) {
    if (!add_missing_calls(folder, error))
        return false;
    char *path = string_format("%s/" TICKET_FILE, folder);
    int lock = dir_lock(folder);
    SavedFinding saved = saved_load(folder);
    Text text = {0};
    if (saved.json)
        ticket_write(&saved, &text);
    bool written = !saved.json || file_write(path, text.bytes, error);
    dir_unlock(lock);
    text_free(&text);
    saved_free(&saved);
    free(path);
    return written;
}
