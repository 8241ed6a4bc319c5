#include "triage/trigger/widen.h"

#include "triage/trigger/fit.h"

#include <math.h>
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

static Trigger pair_of(const Trigger *trigger, size_t first, size_t second) {
    bool is_related = trigger->same_object >> first & trigger->same_object >> second & 1U;
    return (Trigger){is_related ? 2 : 0, {trigger->steps[first], trigger->steps[second]}, 3};
}

/* Roughly, how many programs a pair of steps keeps out. */
static double breadth_of(const Trigger *pair) {
    double breadth = 1;
    for (const Term *step = pair->steps; step < pair->steps + pair->count; step++)
        breadth *= ldexp((double)action_set_count(&step->actions),
                         -(int)attribute_set_count(step->attributes));
    return breadth;
}

/* A step that nearly any call can be would pair with anything. */
static bool have_same_calls(const Trigger *pair, const Trigger *other) {
    for (size_t i = 0; i < pair->count; i++)
        if (!fit_names_same_call(&(Trigger){1, {pair->steps[i]}}, &(Trigger){1, {other->steps[i]}}))
            return false;
    return true;
}

/* Keeps in `best` the narrowest join of this pair with one of the other trigger's. */
static void join_pair(Trigger pair, const Trigger *other, Trigger *best) {
    for (size_t second = 1; second < other->count; second++) {
        for (size_t first = 0; first < second; first++) {
            Trigger joined = pair;
            Trigger like = pair_of(other, first, second);
            if (like.count && have_same_calls(&pair, &like) && fit_join(&joined, &like) &&
                (!best->count || breadth_of(&joined) < breadth_of(best)))
                *best = joined;
        }
    }
}

/* A driver that reorders two steps on one object needs others to bring it into that state, and
 * there are many ways of doing so. Only the two are common to all. */
static bool join_pairs(const KnownBug *bug, Trigger *trigger) {
    Trigger best = {0};
    size_t count = 0;
    for (const Variant *old = bug->variants.items; old < bug->variants.items + bug->variants.count;
         old++) {
        count += is_learnt(old);
        for (size_t second = 1; second < trigger->count && is_learnt(old); second++)
            for (size_t first = 0; first < second; first++)
                join_pair(pair_of(trigger, first, second), old->triggers.items, &best);
    }
    if (best.count && count >= SEVERAL)
        *trigger = best;
    return best.count && count >= SEVERAL;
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
    AttributeSet needs = fit_telling_attributes(variant->triggers.items);
    return attribute_set_union(attributes_unusual(needs),
                               attribute_set_only(needs, ATTRIBUTE_SHARED, ATTRIBUTE_SHARED + 1));
}

static bool is_death(const Variant *variant) {
    return variant_only_fails(variant, "crash:") || variant_only_fails(variant, "hang:");
}

static bool is_learnt_death(const Variant *variant) {
    return is_learnt(variant) && is_death(variant);
}

/* The actions that the trigger has with the term's attributes. */
static ActionSet actions_with(const Trigger *trigger, const Term *term) {
    ActionSet found = {0};
    for (const Term *step = trigger->steps; step < trigger->steps + trigger->count; step++)
        if (attribute_set_covers(step->attributes, term->attributes))
            action_set_join(&found, &step->actions);
    return found;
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
    ActionSet common = actions_with(variant->triggers.items, trigger->steps);
    ActionSet any = common;
    for (const Variant *old = bug->variants.items; old < end; old++) {
        if (is_learnt_death(old)) {
            ActionSet own = actions_with(old->triggers.items, trigger->steps);
            action_set_keep(&common, &own);
            action_set_join(&any, &own);
        }
    }
    if (action_set_count(&common))
        trigger->steps->actions = common;
    else if (count < SEVERAL || attribute_set_is_empty(attributes_unusual(needs)))
        trigger->steps->actions = any;
    return attribute_set_is_empty(needs) ? 0 : count;
}

void widen_trigger(const KnownBug *bug, Variant *variant, bool is_sure) {
    Trigger wide = *variant->triggers.items;
    /* Where timing decides, experiments also fit what merely makes the failure likely. */
    size_t enough = is_sure && wide.count == 1 ? SEVERAL : 1;
    bool is_joined = join_alike(bug, &wide) >= enough;
    if (!is_joined && !is_death(variant) && !fit_lost_waits(&wide).count)
        is_joined = join_pairs(bug, &wide);
    if (!is_joined && join_deaths(bug, variant, &wide) < enough)
        return;
    trigger_tidy(&wide);
    if (trigger_is_in(&wide, &variant->program))
        *variant->triggers.items = wide;
}
