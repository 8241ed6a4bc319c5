#include "triage/trigger/workaround.h"

#include "base/memory.h"

#include <string.h>

/* Whether some examples differ from the first in this attribute, and all of those pass. */
static bool cures(const Example *examples, size_t count, size_t step, unsigned attribute) {
    bool first = attribute_set_has(examples->steps[step], attribute);
    size_t outcomes[2] = {0};
    for (const Example *example = examples; example < examples + count; example++)
        outcomes[example->fails] += attribute_set_has(example->steps[step], attribute) != first;
    return outcomes[false] && !outcomes[true];
}

void workarounds_note_examples(Workarounds *workarounds, const Trigger *trigger,
                               const Example *examples, size_t count) {
    for (size_t step = 0; step < trigger->count; step++) {
        const Term *term = &trigger->steps[step];
        for (unsigned attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
            AttributeSet *set = attribute_set_has(term->attributes, attribute)
                                    ? &workarounds->without
                                : attribute_set_has(term->absent, attribute) ? &workarounds->with
                                                                             : NULL;
            if (set && cures(examples, count, step, attribute))
                *set = attribute_set_with(*set, attribute);
        }
    }
}

void workarounds_note_calls(Workarounds *workarounds, size_t step, Action own,
                            const ActionSet *passing) {
    const ActionInfo *job = &actions[own];
    workarounds->own[step] = own;
    for (size_t row = 0; row < ACTION_COUNT; row++)
        if (action_set_has(passing, row) && actions[row].verb == job->verb &&
            actions[row].source == job->source && actions[row].target == job->target &&
            strcmp(actions[row].call, job->call) != 0 &&
            !action_has((Action)row, TRAIT_NO_CALL | TRAIT_RENEWS))
            action_set_add(&workarounds->instead[step], row);
}

static json_t *list_features(AttributeSet set) {
    json_t *list = json_array();
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (attribute_set_has(set, attribute))
            json_array_append_new(list, json_string(attribute_name(attribute)));
    return list;
}

static json_t *list_calls(const ActionSet *set) {
    json_t *list = json_array();
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        bool is_new = action_set_has(set, row);
        for (size_t earlier = 0; earlier < row && is_new; earlier++)
            is_new = !action_set_has(set, earlier) ||
                     strcmp(actions[earlier].call, actions[row].call) != 0;
        if (is_new)
            json_array_append_new(list, json_string(actions[row].call));
    }
    return list;
}

json_t *workarounds_to_json(const Workarounds *workarounds) {
    json_t *instead = json_array();
    for (size_t step = 0; step < MAX_TRIGGER_STEPS; step++)
        if (!action_set_is_empty(&workarounds->instead[step]))
            json_array_append_new(instead,
                                  json_pack("{ss so}", "call", actions[workarounds->own[step]].call,
                                            "pass", list_calls(&workarounds->instead[step])));
    return json_pack("{so so so}", "without", list_features(workarounds->without), "with",
                     list_features(workarounds->with), "instead", instead);
}
