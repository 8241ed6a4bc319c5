#include "generator/filter/term.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "program/step_calls.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_WORD_SIZE = 512 };

#define VIA "via="
#define NOT "not-"
#define OBJECT "object"

/* More calls than this say less than their verbs do. */
enum { MOST_CALLS_NAMED = 8 };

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
static ActionSet actions_of_word(const char *word) {
    static Naming *const namings[] = {is_its_verb, is_its_api, step_makes_call, is_its_way};
    ActionSet named = {0};
    if (strcasecmp(word, OBJECT) == 0)
        action_set_add(&named, DECLARATION);
    for (size_t i = 0; i < COUNT_OF(namings) && action_set_is_empty(&named); i++)
        named = actions_named(namings[i], word);
    return named;
}

static bool add_attribute(AttributeSet *set, const char *word) {
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        if (strcasecmp(attribute_name(attribute), word) == 0) {
            *set = attribute_set_with(*set, attribute);
            return true;
        }
    }
    return false;
}

/* Words for steps can be joined by '|'. */
static bool narrow(Term *term, const char *word) {
    if (add_attribute(&term->attributes, word) ||
        (strncasecmp(word, NOT, strlen(NOT)) == 0 &&
         add_attribute(&term->absent, word + strlen(NOT))))
        return true;
    char *copy = memory_copy_string(word);
    ActionSet any = {0};
    bool is_known = true;
    for (char *rest = copy, *part; is_known && (part = strsep(&rest, "|"));) {
        ActionSet named = actions_of_word(part);
        action_set_join(&any, &named);
        is_known = !action_set_is_empty(&named);
    }
    if (is_known)
        action_set_keep(&term->actions, &any);
    free(copy);
    return is_known;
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

static ActionSet every_action(void) {
    ActionSet set = {0};
    for (size_t action = 0; action <= DECLARATION; action++)
        action_set_add(&set, action);
    return set;
}

bool term_parse(const char *text, Term *term, Error *error) {
    *term = (Term){.actions = every_action()};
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

Term term_of(uint32_t action, AttributeSet attributes) {
    Term term = {attributes};
    action_set_add(&term.actions, action);
    return term;
}

Term term_of_api(Api api, AttributeSet attributes) {
    Term term = {attributes};
    for (size_t row = 0; row < ACTION_COUNT; row++)
        if (actions[row].api == api)
            action_set_add(&term.actions, row);
    return term;
}

void term_add_same_calls(Term *term, const ActionSet *except) {
    const ActionSet own = term->actions;
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        const char *call = action_set_has(&own, row) ? step_call((Action)row, 0) : NULL;
        for (size_t other = 0; call && other < ACTION_COUNT; other++)
            if (!action_set_has(except, other) && action_is_access((Action)other) &&
                step_makes_call((Action)other, call))
                action_set_add(&term->actions, other);
    }
}

static void add_word(Text *text, size_t start, const char *prefix, const char *word) {
    text_format(text, "%s%s%s", text->size > start ? "+" : "", prefix, word);
}

typedef enum { BY_CALL, BY_API, BY_VERB, BY_WAY, NAMING_COUNT } NamedBy;

static const char *word_of(Action action, NamedBy by) {
    const ActionInfo *info = &actions[action];
    const char *const words[NAMING_COUNT] = {step_call(action, 0), apis[info->api].name,
                                             verb_names[info->verb], info->via};
    return words[by];
}

/* Adds one word for all of `wanted`, if there is one that leaves fewer actions in `named`. */
static void print_actions_by(NamedBy by, const ActionSet *wanted, ActionSet *named, size_t start,
                             Text *text) {
    Text word = {0};
    ActionSet any = {0};
    size_t count = 0;
    bool fits = true;
    for (size_t row = 0; row < ACTION_COUNT && fits; row++) {
        if (!action_set_has(wanted, row) || action_set_has(&any, row))
            continue;
        size_t from = word.size + (count++ > 0);
        const char *own = word_of((Action)row, by);
        fits = own && count <= MOST_CALLS_NAMED;
        text_format(&word, "%s%s%s", word.size ? "|" : "", by == BY_WAY ? VIA : "", own ? own : "");
        ActionSet more = actions_of_word(word.bytes + from);
        action_set_join(&any, &more);
    }
    action_set_keep(&any, named);
    if (fits && count && action_set_count(&any) < action_set_count(named)) {
        add_word(text, start, "", word.bytes);
        *named = any;
    }
    text_free(&word);
}

/* Some actions differ only in the kind of their operands. */
static AttributeSet with_kind(AttributeSet attributes, const ActionSet *wanted) {
    bool images = true;
    bool buffers = true;
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        const ActionInfo *info = &actions[row];
        bool is_other = !action_set_has(wanted, row);
        images &= is_other || info->source == KIND_IMAGE || info->target == KIND_IMAGE;
        buffers &= is_other || info->source == KIND_BUFFER || info->target == KIND_BUFFER;
    }
    return images || buffers
               ? attribute_set_with(attributes, images ? ATTRIBUTE_IMAGE : ATTRIBUTE_BUFFER)
               : attributes;
}

void term_print(const Term *term, Text *text) {
    size_t start = text->size;
    size_t count = action_set_count(&term->actions);
    AttributeSet attributes = term->attributes;
    ActionSet named = every_action();
    if (count == 1 && action_set_has(&term->actions, DECLARATION)) {
        text_add(text, OBJECT);
    } else if (!action_set_has(&term->actions, DECLARATION)) {
        for (NamedBy by = 0; by < NAMING_COUNT; by++)
            print_actions_by(by, &term->actions, &named, start, text);
        if (action_set_count(&named) > count)
            attributes = with_kind(attributes, &term->actions);
    }
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (attribute_set_has(attributes, attribute))
            add_word(text, start, "", attribute_name(attribute));
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (attribute_set_has(term->absent, attribute))
            add_word(text, start, NOT, attribute_name(attribute));
}
