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
static AttributeSet churn_of(const Program *program) {
    Plan plan;
    AttributeSet all = {0};
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    for (size_t i = 0; i < plan.count; i++)
        if (attributes_have_churn(rows[i].attributes))
            all = attribute_set_union(all, rows[i].attributes);
    free(rows);
    plan_free(&plan);
    return attribute_set_union(attribute_set_only(all, ATTRIBUTE_CHURN + 1, ATTRIBUTE_QUEUE_KINDS),
                               attribute_set_only(all, ATTRIBUTE_VIEW_KINDS, ATTRIBUTE_FROM_VIEW));
}

/* Memory that is freed too early crashes whatever uses it next, so only the freeing is common. */
static size_t join_churn(const KnownBug *bug, const Variant *variant, Trigger *trigger) {
    AttributeSet common = churn_of(&variant->program);
    size_t count = 0;
    for (const Variant *old = bug->variants.items; old < bug->variants.items + bug->variants.count;
         old++) {
        if (is_learnt(old) && variant_only_fails(old, "crash:")) {
            common = attribute_set_both(common, churn_of(&old->program));
            count++;
        }
    }
    *trigger = (Trigger){1, {term_of_api(bug->api, common)}};
    return attributes_have_churn(common) && variant_only_fails(variant, "crash:") ? count : 0;
}

void widen_trigger(const KnownBug *bug, Variant *variant) {
    Trigger wide = *variant->triggers.items;
    if (join_alike(bug, &wide) < SEVERAL && join_churn(bug, variant, &wide) < SEVERAL)
        return;
    trigger_tidy(&wide);
    if (trigger_is_in(&wide, &variant->program))
        *variant->triggers.items = wide;
}
