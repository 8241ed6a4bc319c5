#include "runner/ipc/filter_options.h"

#include "base/memory.h"
#include "base/status.h"
#include "finding/input.h"
#include "generator/coverage/features.h"
#include "generator/filter/strategy.h"
#include "generator/filter/unsafe_breaches.h"
#include "generator/mutate.h"
#include "oracle/legality/legality.h"
#include "program/print.h"
#include "program/step_calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A second or two. What is rarer than this would leave a campaign no time to run anything. */
enum { TRIES = 2000 };

#define EXCLUDE_VARIABLE "FENCEPOST_EXCLUDE"

static bool read_terms(const char *flag, const char *list, Terms *terms,
                       char kept[MAX_TERM_LIST_SIZE]) {
    if (!list)
        return true;
    Error error;
    char *copy = memory_copy_string(list);
    bool read = strlen(list) < MAX_TERM_LIST_SIZE || error_set(&error, 0, "the list is too long");
    for (char *rest = copy, *text; read && (text = strsep(&rest, ","));)
        read = terms->count < MAX_TERMS
                   ? term_parse(text, &terms->items[terms->count++], &error)
                   : error_set(&error, 0, "it takes at most %d terms", MAX_TERMS);
    free(copy);
    string_copy_plain(kept, MAX_TERM_LIST_SIZE, list);
    if (!read)
        complain(STATUS_BAD_INPUT, "%s: %s", flag, error.message);
    return read;
}

static bool read_origin(const char *path, FilterOptions *filter_options) {
    Input input;
    Text text = {0};
    const char *fault = NULL;
    bool loaded = input_load(path, &input);
    if (loaded) {
        program_clear_notes(&input.program);
        filter_options->filter.origin_breaches = unsafe_breaches_classes(&input.program);
        print_program(&input.program, &text);
        if (input.raw)
            fault = "it is not a program; `fencepost show` turns a raw input into one";
        else if (!input.program.object_count)
            fault = "the program has no objects, so there is nothing to fuzz around";
        else if (!mutate_can_take(&input.program) || text.size >= sizeof filter_options->origin)
            fault =
                "the program is too large to edit and run thousands of times; minimize it first";
        else
            memcpy(filter_options->origin, text.bytes, text.size);
    }
    if (fault)
        complain(STATUS_BAD_INPUT, "--from: %s: %s", input.path, fault);
    text_free(&text);
    input_free(&input);
    return loaded && !fault;
}

FilterOptions *filter_options_read(const char *focus, const char *exclude, const char *from) {
    FilterOptions *filter_options = memory_zeroed(1, sizeof *filter_options);
    const char *always = getenv(EXCLUDE_VARIABLE);
    if (read_terms("--focus", focus, &filter_options->filter.focus, filter_options->focus) &&
        (!always || !*always ||
         read_terms(EXCLUDE_VARIABLE, always, &filter_options->filter.excluded,
                    filter_options->always_excluded)) &&
        read_terms("--exclude", exclude, &filter_options->filter.excluded,
                   filter_options->exclude) &&
        (!from || read_origin(from, filter_options)))
        return filter_options;
    free(filter_options);
    return NULL;
}

bool filter_options_origin(const FilterOptions *filter_options, Program *program) {
    size_t size = strnlen(filter_options->origin, sizeof filter_options->origin);
    return size && legality_parse(filter_options->origin, size, program, &(Error){0});
}

static void note_need(void *error, uint32_t line __attribute__((unused)), const char *need) {
    error_set(error, 0, "--from: the program needs %s, which this campaign lacks", need);
}

static bool can_be_met(const FilterOptions *filter_options, const Capabilities *capabilities,
                       Stock *stock, const Term *wanted) {
    Program program;
    Attempt attempt = {capabilities, &(Random){1}, &filter_options->filter, .wanted = wanted};
    bool met = filter_pursue(attempt, breed, stock, TRIES, &program);
    if (met)
        program_free(&program);
    return met;
}

static bool check_terms(const FilterOptions *filter_options, const Capabilities *capabilities,
                        Stock *stock, Error *error) {
    const Filter *filter = &filter_options->filter;
    const char *typed = filter_options->focus;
    const char *near = stock->origin ? " near that of --from" : "";
    for (size_t i = 0; i < filter->focus.count; i++) {
        int length = (int)strcspn(typed, ",");
        if (!can_be_met(filter_options, capabilities, stock, &filter->focus.items[i])) {
            Text names = {0};
            bridge_set_print(capabilities->bridges, &names);
            error_set(
                error, 0,
                "--focus: no program%s can be made that has '%.*s'%s, with these drivers and %s",
                near, length, typed, filter->excluded.count ? " and nothing of --exclude" : "",
                text_string(&names));
            text_free(&names);
            return false;
        }
        typed += length + 1;
    }
    return filter->focus.count || !filter->excluded.count ||
           can_be_met(filter_options, capabilities, stock, NULL) ||
           error_set(error, 0, "--exclude: it leaves no program%s that writes anything", near);
}

static void tell_of_unasked_calls(const char *exclude) {
    char *copy = memory_copy_string(exclude);
    for (char *rest = copy, *word; (word = strsep(&rest, ", +"));)
        if (call_is_made_unasked(word))
            complain(
                STATUS_CLEAN,
                "--exclude: %s goes from steps and witnesses, but Fencepost itself still needs "
                "it to set objects up, wait for them or read them back",
                word);
    free(copy);
}

bool filter_options_check(const FilterOptions *filter_options, const Capabilities *capabilities,
                          Error *error) {
    Program origin;
    bool has_origin = filter_options_origin(filter_options, &origin);
    uint8_t *hits = memory_zeroed(FEATURE_COUNT, 1);
    Stock stock = {hits, .origin = has_origin ? &origin : NULL};
    bool possible =
        (!has_origin || capabilities_suffice(capabilities, &origin, note_need, error)) &&
        check_terms(filter_options, capabilities, &stock, error);
    if (possible)
        tell_of_unasked_calls(filter_options->exclude);
    if (has_origin)
        program_free(&origin);
    free(hits);
    return possible;
}
