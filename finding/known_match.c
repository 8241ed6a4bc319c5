/* Decides whether a finding is a known bug. */
#include "finding/known.h"

#include "base/memory.h"
#include "finding/untested.h"
#include "program/print.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool any_matches(const Names *patterns, const char *word) {
    for (size_t i = 0; i < patterns->count; i++)
        if (fnmatch(patterns->items[i], word, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool any_word_matches(const Names *patterns, const char *text, const char *separators) {
    char *copy = memory_copy_string(text);
    char *rest = copy;
    bool found = false;
    for (const char *word; !found && (word = strsep(&rest, separators));)
        found = any_matches(patterns, word);
    free(copy);
    return found;
}

/* Versions match whole words, so that 3.1 is not taken for 3.10, and does match 3.1+debian. */
static bool has_version(const KnownBug *bug, const char *version) {
    return any_matches(&bug->versions, version) ||
           any_word_matches(&bug->versions, version, " ()+-~,");
}

static bool holds(const char *condition, const char *facts) {
    size_t key = strcspn(condition, "=") + 1;
    bool found = false;
    for (const char *value = condition + key; *value && !found;) {
        size_t length = strcspn(value, ",");
        char *pattern = string_format("%.*s%.*s", (int)key, condition, (int)length, value);
        found = any_word_matches(&(Names){&pattern, 1}, facts, " ");
        free(pattern);
        value += length + (value[length] != '\0');
    }
    return found;
}

static bool is_for(const KnownBug *bug, const Description *description) {
    const DeviceInfo *device = &description->drivers[bug->api].device;
    return description->capabilities.apis[bug->api].usable &&
           (strcasestr(device->name, bug->driver) || strcasestr(device->vendor, bug->driver)) &&
           has_version(bug, device->version);
}

bool known_is_hang(const KnownBug *bug) {
    for (size_t i = 0; i < bug->signatures.count; i++)
        if (string_starts_with(bug->signatures.items[i], "hang:"))
            return true;
    return false;
}

void known_add_avoided(const KnownList *list, const Description *description, Terms *terms) {
    for (size_t i = 0; i < list->count; i++) {
        const KnownBug *bug = &list->bugs[i];
        for (size_t j = 0; j < bug->avoided.count && terms->count < MAX_TERMS; j++)
            if (is_for(bug, description))
                terms->items[terms->count++] = bug->avoided.items[j];
    }
}

void known_list_avoided(const KnownList *list, const Description *description, json_t *untested) {
    for (const KnownBug *bug = list->bugs; bug < list->bugs + list->count; bug++) {
        Text why = {0};
        for (size_t i = 0; i < bug->avoided_texts.count && is_for(bug, description); i++)
            text_format(&why, "%s%s", i ? ", " : "it is a known bug, so no generated program has ",
                        bug->avoided_texts.items[i]);
        if (why.size)
            untested_format(untested, why.bytes, "the steps that set off %s", bug->name);
        text_free(&why);
    }
}

static bool only_gives_wrong_data(const KnownBug *bug) {
    for (size_t i = 0; i < bug->signatures.count; i++)
        if (!string_starts_with(bug->signatures.items[i], "mismatch:"))
            return false;
    return !bug->is_harmful;
}

static bool has_avoided_step(const KnownBug *bug, const StepAttributes *rows, size_t count) {
    for (size_t i = 0; i < bug->avoided.count; i++)
        for (size_t j = 0; j < count; j++)
            if (term_matches(&bug->avoided.items[i], &rows[j]))
                return true;
    return false;
}

/* Without its notes and its salt. The caller frees the result. */
static char *print_bare(Program program) {
    Text text = {0};
    program.note_count = 0;
    program.has_salt = false;
    print_program(&program, &text);
    return text_take(&text);
}

const KnownBug *known_find_fatal(const KnownList *list, const Plan *plan,
                                 const Description *description) {
    StepAttributes *rows = attributes_of_plan(plan);
    char *given = print_bare(*plan->program);
    const KnownBug *found = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const KnownBug *bug = &list->bugs[i];
        if (!is_for(bug, description) || only_gives_wrong_data(bug))
            continue;
        char *own = print_bare(bug->program);
        if (strcmp(own, given) == 0 ||
            (!found && has_avoided_step(bug, rows, step_attributes_count(plan))))
            found = bug;
        free(own);
    }
    free(given);
    free(rows);
    return found;
}

static bool matches(const KnownBug *bug, const Finding *finding, const Description *description) {
    if (!is_for(bug, description) || !any_matches(&bug->signatures, finding->signature))
        return false;
    for (size_t i = 0; i < bug->conditions.count; i++)
        if (!holds(bug->conditions.items[i], finding->facts))
            return false;
    return true;
}

const KnownBug *known_match(const KnownList *list, const Finding *finding,
                            const Description *description) {
    /* An entry that takes every crash must not make a GPU fault pass. */
    for (size_t i = 0; i < list->count && !finding_is_gpu_fault(finding); i++)
        if (matches(&list->bugs[i], finding, description))
            return &list->bugs[i];
    return NULL;
}
