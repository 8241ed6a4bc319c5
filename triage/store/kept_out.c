#include "triage/store/kept_out.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Enough for every step of a usual program. */
enum { TERMS_OF_A_FAULT = 32 };

/* An invalid call is the likeliest cause. After it come the steps with the most unusual traits,
 * since plain ones have run many times without a fault. */
static int suspicion_of(const StepAttributes *row) {
    int count = attributes_have_breach(row->attributes) ? ATTRIBUTE_COUNT : 0;
    for (size_t i = 0; i < ATTRIBUTE_SET_WORDS; i++)
        count += __builtin_popcountll(row->attributes.words[i]);
    return count;
}

static int compare_step_attribute_list(const void *left, const void *right) {
    return suspicion_of(right) - suspicion_of(left);
}

static bool touches_memory(const StepAttributes *row) {
    Verb verb = actions[row->action].verb;
    return verb == VERB_FILL || verb == VERB_COPY || verb == VERB_LAUNCH || verb == VERB_CHECK ||
           attributes_have_breach(row->attributes);
}

static void choose_in_program(const Program *program, json_t *set) {
    Plan plan;
    Text text = {0};
    size_t count = 0;
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    for (size_t i = 0; i < plan.count; i++)
        if (!plan.operations[i].witness && touches_memory(&rows[i]))
            rows[count++] = rows[i];
    /* With no such step, it is the objects themselves. */
    StepAttributes *suspects = count ? rows : rows + plan.count;
    count = count ? count : program->object_count;
    qsort(suspects, count, sizeof *suspects, compare_step_attribute_list);
    for (size_t i = 0; i < count && json_object_size(set) < TERMS_OF_A_FAULT; i++) {
        text_clear(&text);
        Term term = term_of(suspects[i].action, suspects[i].attributes);
        term_print(&term, &text);
        json_object_set_new(set, text_string(&text), json_null());
    }
    text_free(&text);
    free(rows);
    plan_free(&plan);
}

json_t *kept_out_choose(const SharedState *ipc) {
    json_t *set = json_object();
    json_t *texts = json_array();
    Program program;
    if (shared_get_program(ipc, &program))
        choose_in_program(&program, set);
    program_free(&program);
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at))
        json_array_append_new(texts, json_string(json_object_iter_key(at)));
    json_decref(set);
    return texts;
}

static void widen(Term *term, const Term *other) {
    for (size_t i = 0; i < ATTRIBUTE_SET_WORDS; i++)
        term->attributes.words[i] &= other->attributes.words[i];
    for (size_t i = 0; i < ACTION_SET_WORDS; i++)
        term->actions.words[i] |= other->actions.words[i];
}

static void add_term(Terms *terms, const Term *term) {
    if (terms->count < MAX_TERMS) {
        terms->items[terms->count] = *term;
        terms->count++;
        return;
    }
    size_t nearest = 0;
    while (nearest + 1 < MAX_TERMS &&
           memcmp(&terms->items[nearest].actions, &term->actions, sizeof term->actions) != 0)
        nearest++;
    widen(&terms->items[nearest], term);
}

void kept_out_add(Terms *terms, const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        Term term;
        if (text && term_parse(text, &term, NULL))
            add_term(terms, &term);
    }
}
