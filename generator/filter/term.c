#include "generator/filter/term.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "program/step_calls.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_WORD_SIZE = 64 };

#define VIA "via="

typedef bool Naming(Action action, const char *word);

static bool is_its_verb(Action action, const char *word) {
    return strcasecmp(verb_names[actions[action].verb], word) == 0;
}

static bool is_its_api(Action action, const char *word) {
    return strcasecmp(apis[actions[action].api].name, word) == 0;
}

static bool is_its_way(Action action, const char *word) {
    if (strncasecmp(word, VIA, strlen(VIA)) == 0)
        word += strlen(VIA);
    return actions[action].via && strcasecmp(actions[action].via, word) == 0;
}

static ActionSet actions_named(Naming *naming, const char *word) {
    ActionSet set = {0};
    for (size_t row = 0; row < ACTION_COUNT; row++)
        if (!action_is_block_mark((Action)row) && naming((Action)row, word))
            action_set_add(&set, row);
    return set;
}

/* A way comes last, since some share their name with a verb or an API. */
static bool narrow(Term *term, const char *word) {
    static Naming *const namings[] = {is_its_verb, is_its_api, step_makes_call, is_its_way};
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        if (strcasecmp(attribute_name(attribute), word) == 0) {
            term->attributes = attribute_set_with(term->attributes, attribute);
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(namings); i++) {
        ActionSet named = actions_named(namings[i], word);
        if (!action_set_is_empty(&named)) {
            action_set_keep(&term->actions, &named);
            return true;
        }
    }
    return false;
}

/* Every word, from 0 on, and then NULL. Some come more than once. */
static const char *term_word(size_t index) {
    if (index < ATTRIBUTE_COUNT)
        return attribute_name((Attribute)index);
    index -= ATTRIBUTE_COUNT;
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        const ActionInfo *info = &actions[row];
        const char *own[] = {verb_names[info->verb], apis[info->api].name, info->via};
        for (size_t i = 0; i < COUNT_OF(own) && !action_is_block_mark((Action)row); i++)
            if (own[i] && index-- == 0)
                return own[i];
        for (size_t i = 0; step_call((Action)row, i); i++)
            if (index-- == 0)
                return step_call((Action)row, i);
    }
    return NULL;
}

static bool refuse_word(const char *word, Error *error) {
    Suggestion nearest = {word, strlen(word)};
    for (size_t i = 0; term_word(i); i++)
        suggestion_offer(&nearest, term_word(i));
    return error_set(
        error, 0,
        "'%s' is not a step, a call that a step makes, or a feature; the nearest is '%s' "
        "(docs/aiming.md lists them all)",
        word, nearest.word);
}

static bool take_word(Term *term, const char *text, size_t length, Error *error) {
    char word[MAX_WORD_SIZE];
    string_copy_plain(word, MIN(length + 1, sizeof word), text);
    length = strlen(word);
    if (narrow(term, word))
        return true;
    /* `stalls`, `images` */
    char singular[MAX_WORD_SIZE] = "";
    if (length && tolower((unsigned char)word[length - 1]) == 's')
        memcpy(singular, word, length - 1);
    return narrow(term, singular) || refuse_word(word, error);
}

bool term_parse(const char *text, Term *term, Error *error) {
    *term = (Term){0};
    for (size_t action = 0; action <= DECLARATION; action++)
        action_set_add(&term->actions, action);
    const char *rest = text;
    do {
        rest += strspn(rest, " ");
        size_t length = strcspn(rest, "+");
        size_t trimmed = length;
        while (trimmed && rest[trimmed - 1] == ' ')
            trimmed--;
        if (!trimmed)
            return error_set(error, 0, "a word is missing");
        if (!take_word(term, rest, trimmed, error))
            return false;
        rest += length;
    } while (*rest++);
    return !action_set_is_empty(&term->actions) ||
           error_set(error, 0, "no step is all of '%s'", text);
}

static void add_word(Text *text, size_t start, const char *prefix, const char *word) {
    text_format(text, "%s%s%s", text->size > start ? "+" : "", prefix, word);
}

/* The call, and then whatever tells the action from the others that make it. */
static void print_action(Action action, AttributeSet *attributes, Text *text) {
    const ActionInfo *info = &actions[action];
    const char *call = step_call(action, 0);
    size_t start = text->size;
    ActionSet set = call ? actions_named(step_makes_call, call)
                         : actions_named(is_its_api, apis[info->api].name);
    add_word(text, start, "", call ? call : apis[info->api].name);
    for (int by_way = 0; by_way <= (info->via != NULL); by_way++) {
        const char *word = by_way ? info->via : verb_names[info->verb];
        size_t before = action_set_count(&set);
        ActionSet named = actions_named(by_way ? is_its_way : is_its_verb, word);
        action_set_keep(&set, &named);
        if (action_set_count(&set) < before)
            add_word(text, start, by_way ? VIA : "", word);
    }
    if (action_set_count(&set) > 1 && action_is_access(action))
        *attributes =
            attribute_set_with(*attributes, info->source == KIND_IMAGE || info->target == KIND_IMAGE
                                                ? ATTRIBUTE_IMAGE
                                                : ATTRIBUTE_BUFFER);
}

void term_print(uint32_t action, AttributeSet attributes, Text *text) {
    size_t start = text->size;
    if (action < ACTION_COUNT)
        print_action((Action)action, &attributes, text);
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (attribute_set_has(attributes, attribute))
            add_word(text, start, "", attribute_name(attribute));
}
