#include "triage/report/ticket/ticket_trigger.h"

#include "finding/wording.h"
#include "triage/report/ticket/markdown.h"

#include <stdlib.h>
#include <string.h>

#define OR " or "

static const char *triggers_of(const SavedFinding *saved) {
    return field_text(json_object_get(saved->json, "trigger"), "matters");
}

/* Cuts the next part off, and moves `rest` past the separator. The caller frees the part. */
static char *take_part(const char **rest, const char *separator) {
    const char *end = strstr(*rest, separator);
    size_t length = end ? (size_t)(end - *rest) : strlen(*rest);
    char *part = string_format("%.*s", (int)length, *rest);
    *rest += length + (end ? strlen(separator) : 0);
    return part;
}

/* Takes the first of the triggers off, and gives a phrase for each of its steps. One that cannot be
 * read stays as it is. */
static Names take_steps(const char **triggers, Api api) {
    char *first = take_part(triggers, OR);
    const char *rest = first;
    Names steps = {0};
    Trigger trigger;
    if (!trigger_parse(first, &trigger, &(Error){0})) {
        LIST_ADD(steps, first);
        return steps;
    }
    for (size_t i = 0; i < trigger.count; i++) {
        char *written = take_part(&rest, " then ");
        Text words = {0};
        wording_term(&trigger.steps[i], written, api, &words);
        if (trigger.same_object >> i & 1U && trigger.same_object & ((1U << i) - 1))
            text_add(&words, ", on the same object");
        LIST_ADD(steps, text_take(&words));
        free(written);
    }
    free(first);
    return steps;
}

void ticket_print_trigger(const SavedFinding *saved, Text *text) {
    const char *triggers = triggers_of(saved);
    if (!*triggers)
        return;
    Names steps = take_steps(&triggers, saved->finding->api);
    for (size_t i = 0; i < steps.count; i++)
        text_format(text, "%s%s", i ? "; then " : "", steps.items[i]);
    text_add(text, *triggers ? " (and more)" : "");
    names_free(&steps);
}

/* A variant of several steps is read more easily in its own program. */
static void add_triggers(const char *triggers, Api api, const char *program, Text *text) {
    Text words = {0};
    while (*triggers) {
        Names steps = take_steps(&triggers, api);
        if (steps.count == 1)
            text_add(&words, steps.items[0]);
        else
            text_format(&words,
                        *program ? "another sequence of %zu steps"
                                 : "these %zu steps, in this order:",
                        steps.count);
        if (*program)
            text_format(&words, " (%s)", program);
        markdown_add_item(text, "- ", &words);
        for (size_t i = 0; steps.count > 1 && !*program && i < steps.count; i++) {
            text_format(text, "  %zu. ", i + 1);
            text_add(&words, steps.items[i]);
            markdown_add_item(text, "", &words);
        }
        names_free(&steps);
    }
    text_free(&words);
}

/* A program has a GL profile even if it makes no GL call. */
static Names list_needless(const SavedFinding *saved) {
    Names names = {0};
    FOR_EACH_ITEM (item,
                   json_object_get(json_object_get(saved->json, "trigger"), "does_not_matter"))
        if (json_is_string(item) && (*field_text(saved->json, "gl_profile") ||
                                     strcmp(json_string_value(item), "profile") != 0))
            LIST_ADD(names, memory_copy_string(wording_extent(json_string_value(item))));
    return names;
}

void ticket_add_what_matters(const SavedFinding *saved, Text *text) {
    const json_t *variants = json_object_get(saved->json, "variants");
    if (!saved_has_own_program(saved))
        return;
    markdown_add_heading(text, "What matters");
    if (!*triggers_of(saved)) {
        text_format(text, "\nNot known: %s.\n",
                    saved_is_unconfirmed(saved)
                        ? "the program did not fail again, so no experiment could be made"
                        : "no experiments have been made yet. `fencepost minimize .` makes them");
        return;
    }
    text_format(text, "\nExperiments on this driver show that it takes%s:\n\n",
                strstr(triggers_of(saved), OR) ? " one of these" : "");
    add_triggers(triggers_of(saved), saved->finding->api, "", text);
    Text words = {0};
    Names needless = list_needless(saved);
    wording_join(&needless, "and", &words);
    text_add(&words, needless.count ? "." : "");
    markdown_add_item(text, "\nThese were varied, and do not matter: ", &words);
    if (json_array_size(variants))
        text_add(text, "\nThese fail in the same way, and probably have the same cause:\n\n");
    FOR_EACH_ITEM (variant, variants)
        add_triggers(field_text(variant, "trigger"), saved->finding->api,
                     field_text(variant, "program"), text);
    names_free(&needless);
    text_free(&words);
}

static void add_features(const char *verb, const json_t *features, Api api, Text *list) {
    AttributeSet set = {0};
    Names phrases = {0};
    Text words = {0};
    FOR_EACH_ITEM (feature, features) {
        Term term;
        if (json_is_string(feature) && term_parse(json_string_value(feature), &term, &(Error){0}))
            set = attribute_set_union(set, term.attributes);
    }
    wording_list_attributes(set, api, &phrases);
    for (size_t i = 0; i < phrases.count; i++) {
        bool is_size = string_starts_with(phrases.items[i], "at most ") ||
                       string_starts_with(phrases.items[i], "more than ");
        text_format(&words, "%s %s%s.", verb, is_size ? "a size of " : "", phrases.items[i]);
        markdown_add_item(list, "- ", &words);
    }
    names_free(&phrases);
    text_free(&words);
}

static bool names_call(const char *phrase, const char *call) {
    for (const char *at = phrase; *call && (at = strstr(at, call)); at++)
        if (strchr(" ,", at[strlen(call)]))
            return true;
    return false;
}

/* A call may have passed in one form, such as a read into the host's memory, and failed in another.
 * The trigger's step then has it too, and it is no advice. */
static Names list_other_calls(const json_t *instead, const Names *steps) {
    Names calls = {0};
    FOR_EACH_ITEM (item, json_object_get(instead, "pass")) {
        const char *call = json_string_value(item);
        bool fails_too = false;
        for (size_t i = 0; call && i < steps->count; i++)
            fails_too |= names_call(steps->items[i], field_text(instead, "call")) &&
                         names_call(steps->items[i], call);
        if (call && !fails_too)
            LIST_ADD(calls, memory_copy_string(call));
    }
    return calls;
}

static void list_workarounds(const json_t *workarounds, const char *triggers, Api api, Text *list) {
    Names steps = take_steps(&triggers, api);
    Text words = {0};
    FOR_EACH_ITEM (item, json_object_get(workarounds, "instead")) {
        Names calls = list_other_calls(item, &steps);
        if (calls.count) {
            text_add(&words, "Use ");
            wording_join(&calls, "or", &words);
            text_format(&words, " in place of %s.", field_text(item, "call"));
            markdown_add_item(list, "- ", &words);
        }
        names_free(&calls);
    }
    names_free(&steps);
    add_features("Avoid", json_object_get(workarounds, "without"), api, list);
    add_features("Use", json_object_get(workarounds, "with"), api, list);
    if (json_is_true(json_object_get(workarounds, "waits")))
        text_add(list, "- Wait on the host for all work to finish after each step.\n");
    text_free(&words);
}

void ticket_add_workarounds(const SavedFinding *saved, Text *text) {
    const json_t *workarounds = json_object_get(saved->json, "workarounds");
    bool is_invalid =
        finding_is_missed_error(saved->finding) || strstr(triggers_of(saved), "breach=");
    Text list = {0};
    if (!workarounds && !is_invalid)
        return;
    markdown_add_heading(text, "Workaround");
    list_workarounds(workarounds, triggers_of(saved), saved->finding->api, &list);
    if (list.size)
        text_format(text, "\nEach of these passed in the experiments:\n\n%s", list.bytes);
    else if (is_invalid)
        text_add(text,
                 "\nCheck for this case in the application, and do not count on the error.\n");
    else
        text_add(text, "\nThe experiments found none, short of avoiding the case above.\n");
    text_free(&list);
}
