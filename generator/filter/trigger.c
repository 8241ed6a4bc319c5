#include "generator/filter/trigger.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define THEN " then "
#define SAME_OBJECT "+same-object"

/* Taking the earliest row for each step leaves the most for the later ones. */
static bool find_on(const Trigger *trigger, uint64_t object, const StepAttributes *rows,
                    size_t count, size_t *found) {
    size_t step = 0;
    for (size_t row = 0; row < count && step < trigger->count; row++) {
        if ((trigger->same_object >> step & 1U && !(rows[row].objects & object)) ||
            !term_matches(&trigger->steps[step], &rows[row]))
            continue;
        if (found)
            found[step] = row;
        step++;
    }
    return step == trigger->count;
}

bool trigger_find(const Trigger *trigger, const StepAttributes *rows, size_t count, size_t *found) {
    if (!trigger->count || !find_on(trigger, UINT64_MAX, rows, count, found))
        return false;
    uint64_t objects = 0;
    for (size_t row = 0; row < count; row++)
        objects |= rows[row].objects;
    for (; trigger->same_object && objects; objects &= objects - 1)
        if (find_on(trigger, objects & -objects, rows, count, found))
            return true;
    return !trigger->same_object;
}

/* The caller frees the rows. */
static StepAttributes *rows_of(const Program *program, size_t *count) {
    Plan plan;
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    *count = step_attributes_count(&plan);
    plan_free(&plan);
    return rows;
}

bool trigger_is_in(const Trigger *trigger, const Program *program) {
    size_t count = 0;
    StepAttributes *rows = rows_of(program, &count);
    bool found = trigger_find(trigger, rows, count, NULL);
    free(rows);
    return found;
}

const Trigger *triggers_find(const Triggers *triggers, const StepAttributes *rows, size_t count) {
    for (size_t i = 0; triggers && i < triggers->count; i++)
        if (trigger_find(&triggers->items[i], rows, count, NULL))
            return &triggers->items[i];
    return NULL;
}

bool triggers_gained(const Triggers *triggers, const Program *before, const Program *program) {
    if (!triggers || !triggers->count)
        return false;
    size_t count = 0;
    StepAttributes *rows = rows_of(program, &count);
    bool gained = false;
    for (size_t i = 0; i < triggers->count && !gained; i++)
        gained = trigger_find(&triggers->items[i], rows, count, NULL) &&
                 !trigger_is_in(&triggers->items[i], before);
    free(rows);
    return gained;
}

void triggers_add(Triggers *triggers, const Trigger *trigger) {
    if (triggers->count < MAX_TRIGGERS && trigger->count)
        triggers->items[triggers->count++] = *trigger;
}

bool trigger_has_breach(const Trigger *trigger) {
    for (size_t i = 0; i < trigger->count; i++)
        if (attributes_have_breach(trigger->steps[i].attributes))
            return true;
    return false;
}

static bool parse_step(char *text, Trigger *trigger, Error *error) {
    char *mark = strcasestr(text, SAME_OBJECT);
    if (trigger->count == MAX_TRIGGER_STEPS)
        return error_set(error, 0, "a trigger has at most %d steps", MAX_TRIGGER_STEPS);
    if (mark) {
        const char *rest = mark + strlen(SAME_OBJECT);
        memmove(mark, rest, strlen(rest) + 1);
        trigger->same_object |= 1U << trigger->count;
    }
    return term_parse(text, &trigger->steps[trigger->count++], error);
}

bool trigger_parse(const char *text, Trigger *trigger, Error *error) {
    char *copy = memory_copy_string(text);
    bool parsed = true;
    *trigger = (Trigger){0};
    for (char *step = copy, *next = NULL; parsed && step; step = next) {
        next = strcasestr(step, THEN);
        if (next) {
            *next = '\0';
            next += strlen(THEN);
        }
        parsed = parse_step(step, trigger, error);
    }
    free(copy);
    return parsed;
}

void trigger_print(const Trigger *trigger, Text *text) {
    for (size_t i = 0; i < trigger->count; i++) {
        text_add(text, i ? THEN : "");
        term_print(&trigger->steps[i], text);
        text_add(text, trigger->same_object >> i & 1U ? SAME_OBJECT : "");
    }
}

void trigger_tidy(Trigger *trigger) {
    Text text = {0};
    for (size_t i = 0; i < trigger->count; i++)
        trigger->steps[i].attributes = attributes_without_implied(trigger->steps[i].attributes);
    trigger_print(trigger, &text);
    if (trigger->count)
        trigger_parse(text_string(&text), trigger, NULL);
    text_free(&text);
}
