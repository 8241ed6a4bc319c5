#include "triage/trigger/widen.h"

#include "triage/trigger/fit.h"

#include <stdlib.h>

/* Of earlier variants. */
enum { SEVERAL = 2 };

static bool is_learnt(const Variant *variant) {
    return variant->triggers.count && !variant->is_guess && !variant->is_fixed;
}

static size_t join_alike(const KnownBug *bug, Trigger *trigger) {
    size_t count = 0;
    for (const Variant *old = bug->variants.items; old < bug->variants.items + bug->variants.count;
         old++)
        count += is_learnt(old) && fit_join(trigger, old->triggers.items);
    return count;
}

/* The kinds of churn in a program, and of the views that they are on. */
static AttributeSet churn_of(const Variant *variant) {
    Plan plan;
    AttributeSet all = {0};
    plan_build(&plan, &variant->program, variant->program.check);
    StepAttributes *rows = attributes_of_plan(&plan);
    for (size_t i = 0; i < plan.count; i++)
        if (attributes_have_churn(rows[i].attributes))
            all = attribute_set_union(all, rows[i].attributes);
    free(rows);
    plan_free(&plan);
    return attribute_set_union(attribute_set_only(all, ATTRIBUTE_CHURN + 1, ATTRIBUTE_QUEUE_KINDS),
                               attribute_set_only(all, ATTRIBUTE_VIEW_KINDS, ATTRIBUTE_FROM_VIEW));
}

static AttributeSet needs_of(const Variant *variant) {
    return attributes_unusual(fit_telling_attributes(variant->triggers.items));
}

static bool is_death(const Variant *variant) {
    return variant_only_fails(variant, "crash:") || variant_only_fails(variant, "hang:");
}

static bool is_learnt_death(const Variant *variant) {
    return is_learnt(variant) && is_death(variant);
}

/* Leaves the term only the actions that the trigger has with the term's attributes. */
static void keep_actions_of(const Trigger *trigger, Term *term) {
    ActionSet kept = {0};
    for (const Term *step = trigger->steps; step < trigger->steps + trigger->count; step++)
        for (size_t row = 0; row < ACTION_COUNT; row++)
            if (action_set_has(&step->actions, row) && action_set_has(&term->actions, row) &&
                attribute_set_covers(step->attributes, term->attributes))
                action_set_add(&kept, row);
    term->actions = kept;
}

/* Memory that is freed too early crashes whatever uses it next, and a lock that is kept stops
 * whatever takes it next. So one call, or only the objects or the churn, may be all that is common.
 */
static size_t join_deaths(const KnownBug *bug, const Variant *variant, Trigger *trigger) {
    const Variant *end = bug->variants.items + bug->variants.count;
    AttributeSet churn = churn_of(variant);
    AttributeSet needs = needs_of(variant);
    size_t count = 0;
    if (!is_death(variant) || trigger_has_breach(variant->triggers.items))
        return 0;
    for (const Variant *old = bug->variants.items; old < end; old++) {
        if (is_learnt_death(old)) {
            churn = attribute_set_both(churn, churn_of(old));
            needs = attribute_set_both(needs, needs_of(old));
            count++;
        }
    }
    *trigger = (Trigger){1, {term_of_api(bug->api, attributes_have_churn(churn) ? churn : needs)}};
    if (attributes_have_churn(churn))
        return count;
    Term of_calls = *trigger->steps;
    keep_actions_of(variant->triggers.items, &of_calls);
    for (const Variant *old = bug->variants.items; old < end; old++)
        if (is_learnt_death(old))
            keep_actions_of(old->triggers.items, &of_calls);
    if (action_set_count(&of_calls.actions))
        *trigger->steps = of_calls;
    return attribute_set_is_empty(needs) ? 0 : count;
}

void widen_trigger(const KnownBug *bug, Variant *variant) {
    Trigger wide = *variant->triggers.items;
    if (join_alike(bug, &wide) < SEVERAL && join_deaths(bug, variant, &wide) < SEVERAL)
        return;
    trigger_tidy(&wide);
    if (trigger_is_in(&wide, &variant->program))
        *variant->triggers.items = wide;
}
