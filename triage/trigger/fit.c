#include "triage/trigger/fit.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* Some hundred attributes are tried, of which a few dozen vary. One that chance lets in only makes
 * the trigger narrow, and a variant then covers the rest. */
#define SIGNIFICANCE 1e-3
/* Without a needed attribute it may still fail now and then, for another bug. */
#define MOST_RATE_WITHOUT 0.2

enum { MOST_ADDED = 8, MOST_DIFFERENCES = 2 };

bool fit_covers(const Trigger *trigger, const Example *example) {
    for (size_t i = 0; i < trigger->count; i++)
        if (!attribute_set_covers(example->steps[i], trigger->steps[i].attributes) ||
            !attribute_set_is_empty(
                attribute_set_both(example->steps[i], trigger->steps[i].absent)))
            return false;
    return true;
}

/* Counts of examples: [like the first in one attribute][fails]. */
typedef struct {
    double cells[2][2];
} Table;

static Table tabulate(const Trigger *trigger, const Example *examples, size_t count, size_t step,
                      unsigned attribute) {
    Table table = {0};
    bool first = attribute_set_has(examples->steps[step], attribute);
    for (const Example *example = examples; example < examples + count; example++)
        if (fit_covers(trigger, example))
            table.cells[attribute_set_has(example->steps[step], attribute) == first]
                       [example->fails]++;
    return table;
}

static double log_choose(double n, double k) {
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

/* Fisher's exact test: the chance that so few of the unlike examples fail. */
static double chance_of(Table table) {
    double like = table.cells[1][0] + table.cells[1][1];
    double unlike = table.cells[0][0] + table.cells[0][1];
    double failing = table.cells[0][1] + table.cells[1][1];
    double chance = 0;
    if (unlike == 0 || table.cells[0][1] / unlike > MOST_RATE_WITHOUT * table.cells[1][1] / like)
        return 1;
    for (int k = (int)MAX(failing - like, 0); k <= (int)table.cells[0][1]; k++)
        chance += exp(log_choose(unlike, k) + log_choose(like, failing - k) -
                      log_choose(like + unlike, failing));
    return chance;
}

/* These say how a failure was provoked, or follow from the trigger's other steps. */
static bool is_learnable(unsigned attribute) {
    return attribute != ATTRIBUTE_STALLED && attribute != ATTRIBUTE_EXCUSED &&
           (attribute < ATTRIBUTE_AFTER_FILL || attribute > ATTRIBUTE_REPEAT);
}

/* An unusual attribute stays unless most examples fail without it. */
static void drop_needless(Trigger *trigger, const Example *examples, size_t count) {
    const Trigger guess = *trigger;
    for (size_t step = 0; step < trigger->count; step++) {
        for (unsigned attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
            if (!attribute_set_has(guess.steps[step].attributes, attribute))
                continue;
            Trigger others = guess;
            for (size_t i = 0; i < others.count; i++)
                others.steps[i].attributes =
                    attribute_set_without(others.steps[i].attributes, attribute, attribute + 1);
            Table table = tabulate(&others, examples, count, step, attribute);
            /* Some go only together with another, such as a view and its kind. */
            if (table.cells[0][0] + table.cells[0][1] == 0)
                table = tabulate(&(Trigger){0}, examples, count, step, attribute);
            if (table.cells[0][1] > table.cells[0][0])
                trigger->steps[step].attributes = attribute_set_without(
                    trigger->steps[step].attributes, attribute, attribute + 1);
        }
    }
}

static bool add_likeliest(Trigger *trigger, const Example *examples, size_t count) {
    double least = SIGNIFICANCE;
    AttributeSet *chosen = NULL;
    unsigned best = 0;
    for (size_t step = trigger->count; step-- > 0;) {
        for (unsigned attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
            Term *term = &trigger->steps[step];
            bool has = attribute_set_has(examples->steps[step], attribute);
            double chance = chance_of(tabulate(trigger, examples, count, step, attribute));
            /* Of two that say the same, what a step has is the plainer. */
            if (is_learnable(attribute) && chance * (has ? 1 : 2) < least * (1 - SIGNIFICANCE)) {
                least = chance * (has ? 1 : 2);
                chosen = has ? &term->attributes : &term->absent;
                best = attribute;
            }
        }
    }
    if (chosen)
        *chosen = attribute_set_with(*chosen, best);
    return chosen;
}

void fit_trigger(Trigger *trigger, const Example *examples, size_t count) {
    drop_needless(trigger, examples, count);
    for (int added = 0; added < MOST_ADDED && add_likeliest(trigger, examples, count);)
        added++;
}

void fit_print_extent(const Trigger *trigger, const Example *examples, size_t count, Text *text) {
    static const struct {
        const char *name;
        unsigned first, end;
    } kinds[] = {
        {"bridge", ATTRIBUTE_BRIDGES, ATTRIBUTE_EGL_IMAGE},
        {"shape", ATTRIBUTE_SHAPES, ATTRIBUTE_MIPMAPPED},
        {"levels", ATTRIBUTE_MIPMAPPED, ATTRIBUTE_MUTABLE},
        {"storage", ATTRIBUTE_MUTABLE, ATTRIBUTE_SHARED_LEVEL},
        {"format", ATTRIBUTE_FORMATS, ATTRIBUTE_CORE},
        {"profile", ATTRIBUTE_CORE, ATTRIBUTE_FIRST_OF_STEPS},
        {"view", ATTRIBUTE_VIEW_KINDS, ATTRIBUTE_FROM_SIBLING},
        {"offset", ATTRIBUTE_OFFSET, ATTRIBUTE_OVER},
        {"size", ATTRIBUTE_OVER, ATTRIBUTE_TYPED},
        {"waiting", ATTRIBUTE_IN_FLIGHT, ATTRIBUTE_AFTER_FILL},
    };
    for (size_t kind = 0, start = text->size; kind < COUNT_OF(kinds); kind++) {
        bool differs = false;
        bool matters = false;
        for (size_t step = 0; step < trigger->count; step++) {
            const Term *term = &trigger->steps[step];
            unsigned first = kinds[kind].first;
            unsigned end = kinds[kind].end;
            matters |= !attribute_set_is_empty(attribute_set_only(
                attribute_set_union(term->attributes, term->absent), first, end));
            for (const Example *example = examples; example < examples + count; example++)
                differs |=
                    example->fails && fit_covers(trigger, example) &&
                    !attribute_set_equal(attribute_set_only(example->steps[step], first, end),
                                         attribute_set_only(examples->steps[step], first, end));
        }
        if (differs && !matters)
            text_format(text, "%s%s", text->size > start ? " " : "", kinds[kind].name);
    }
}

/* How two triggers, or the parts of them that have been compared, differ and agree. */
typedef struct {
    unsigned differences, other_calls;
    unsigned common;     /* attributes that both need */
    unsigned same_calls; /* steps that both need, and that few calls can be */
    unsigned steps;
    unsigned new_needs; /* unusual attributes that only the new one needs */
} Likeness;

/* A size is a scale, on which a trigger names one point; and the kind of object goes with the call.
 */
static AttributeSet without_scales(AttributeSet set) {
    set = attribute_set_without(set, ATTRIBUTE_BUFFER, ATTRIBUTE_PRIVATE);
    return attribute_set_without(set, ATTRIBUTE_OVER, ATTRIBUTE_TYPED);
}

static bool has_any(AttributeSet set, unsigned first, unsigned end) {
    return !attribute_set_is_empty(attribute_set_only(set, first, end));
}

/* A shape goes with the call, as with glTexSubImage2D, and most steps have these sizes. Two bugs
 * may well share those, so they say little of a step that needs something else too. */
static AttributeSet most_telling(AttributeSet set) {
    enum { COMMON_SIZES = 2 };
    AttributeSet rest = attribute_set_without(set, ATTRIBUTE_SHAPES, ATTRIBUTE_MIPMAPPED);
    rest = attribute_set_without(rest, ATTRIBUTE_WHOLE, ATTRIBUTE_ONE_OBJECT);
    rest = attribute_set_without(rest, ATTRIBUTE_OVER, ATTRIBUTE_OVER + COMMON_SIZES);
    rest = attribute_set_without(rest, ATTRIBUTE_TYPED - COMMON_SIZES, ATTRIBUTE_TYPED);
    return attribute_set_is_empty(without_scales(rest)) ? set : rest;
}

static bool share_a_call(const ActionSet *a, const ActionSet *b) {
    for (size_t i = 0; i <= DECLARATION; i++)
        for (size_t j = 0; j <= DECLARATION && action_set_has(a, i); j++)
            if (action_set_has(b, j) &&
                (i == j || (MAX(i, j) < DECLARATION && actions[i].call && actions[j].call &&
                            strcmp(actions[i].call, actions[j].call) == 0)))
                return true;
    return false;
}

static bool name_one_call(const Term *a, const Term *b) {
    enum { FEW_CALLS = 8 };
    return share_a_call(&a->actions, &b->actions) && action_set_count(&a->actions) <= FEW_CALLS &&
           action_set_count(&b->actions) <= FEW_CALLS;
}

bool fit_names_same_call(const Trigger *a, const Trigger *b) {
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            if (name_one_call(&a->steps[i], &b->steps[j]))
                return true;
    return false;
}

static Likeness compare_steps(Likeness so_far, const Term *old, const Term *new) {
    AttributeSet olds = without_scales(old->attributes);
    unsigned common = attribute_set_count(attribute_set_both(olds, new->attributes));
    AttributeSet telling = most_telling(old->attributes);
    AttributeSet unusual = attributes_unusual(without_scales(new->attributes));
    bool is_same_call = share_a_call(&old->actions, &new->actions);
    bool are_large = has_any(telling, ATTRIBUTE_OVER, ATTRIBUTE_UP_TO) &&
                     has_any(new->attributes, ATTRIBUTE_OVER, ATTRIBUTE_UP_TO);
    bool are_small = has_any(telling, ATTRIBUTE_UP_TO, ATTRIBUTE_TYPED) &&
                     has_any(new->attributes, ATTRIBUTE_UP_TO, ATTRIBUTE_TYPED);
    so_far.common +=
        attribute_set_count(attribute_set_both(without_scales(telling), new->attributes)) +
        are_large + are_small;
    so_far.new_needs +=
        attribute_set_count(unusual) - attribute_set_count(attribute_set_both(unusual, olds));
    so_far.differences += attribute_set_count(olds) - common;
    so_far.other_calls += !is_same_call;
    so_far.same_calls += name_one_call(old, new);
    so_far.steps++;
    return so_far;
}

static bool is_close(Likeness likeness, const Trigger *old, const Trigger *new, bool is_strict) {
    unsigned unpaired = (unsigned)(old->count + new->count) - 2 * likeness.steps;
    unsigned differences = likeness.differences + likeness.other_calls + unpaired;
    if (differences > MOST_DIFFERENCES + !is_strict || !likeness.steps)
        return false;
    /* Each of two lone steps needs things that the other does not, so they are two causes. */
    if (old->count + new->count == 2 && MIN(likeness.differences, likeness.new_needs) > 1)
        return false;
    if (likeness.other_calls == likeness.steps)
        return likeness.common && !likeness.differences && !unpaired && !likeness.new_needs;
    /* Removing any step of several is a cure too, but would not explain a new need. */
    return likeness.common || (likeness.steps > 1 && !(is_strict && likeness.new_needs) &&
                               likeness.same_calls > (is_strict && likeness.other_calls));
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than two triggers have steps.
static bool pair_up(Likeness so_far, const Trigger *old, size_t i, const Trigger *new, size_t j,
                    bool is_strict) {
    if (i == old->count || j == new->count)
        return is_close(so_far, old, new, is_strict);
    return pair_up(compare_steps(so_far, &old->steps[i], &new->steps[j]), old, i + 1, new, j + 1,
                   is_strict) ||
           pair_up(so_far, old, i + 1, new, j, is_strict) ||
           pair_up(so_far, old, i, new, j + 1, is_strict);
}

static bool is_only(const Term *step, bool (*is_such)(Action action)) {
    bool is =
        !action_set_has(&step->actions, DECLARATION) && !attributes_have_churn(step->attributes);
    for (size_t row = 0; row < ACTION_COUNT; row++)
        is &= !action_set_has(&step->actions, row) || is_such((Action)row);
    return is;
}

static bool is_lost_wait(const Term *step) {
    return is_only(step, action_is_wait);
}

static bool submits_or_waits(Action action) {
    Verb verb = actions[action].verb;
    return verb == VERB_SIGNAL || verb == VERB_FLUSH || verb == VERB_WAIT || verb == VERB_FINISH;
}

static bool is_synchronization(const Term *step) {
    return is_lost_wait(step) || is_only(step, submits_or_waits);
}

static Trigger synchronization_of(const Trigger *trigger) {
    Trigger kept = {0};
    for (const Term *step = trigger->steps; step < trigger->steps + trigger->count; step++)
        if (is_only(step, submits_or_waits))
            kept.steps[kept.count++] = *step;
    return kept;
}

static void add_same_calls(Term *step) {
    for (size_t own = 0; own < ACTION_COUNT; own++)
        for (size_t row = 0; row < ACTION_COUNT && action_set_has(&step->actions, own); row++)
            if (actions_are_one_call((Action)row, (Action)own))
                action_set_add(&step->actions, row);
}

bool fit_keep_synchronization(Trigger *trigger) {
    Trigger kept = synchronization_of(trigger);
    for (size_t i = 0; i < kept.count; i++)
        add_same_calls(&kept.steps[i]);
    /* Two accesses before them may be the fault, which a wait then only lets the consumer see. */
    bool has_one_producer = trigger->count > 1 && is_synchronization(&trigger->steps[1]);
    size_t lost = fit_lost_waits(&kept).count;
    bool is_cause = lost > 1 || (lost && kept.count > 1 && has_one_producer);
    if (is_cause)
        *trigger = kept;
    return is_cause;
}

void fit_forget_bridges(Trigger *trigger) {
    for (Term *step = trigger->steps; step < trigger->steps + trigger->count; step++)
        if (has_any(step->attributes, ATTRIBUTE_BRIDGES, ATTRIBUTE_EGL_IMAGE))
            step->attributes = attribute_set_with(
                attribute_set_without(step->attributes, ATTRIBUTE_BRIDGES, ATTRIBUTE_EGL_IMAGE),
                ATTRIBUTE_SHARED);
}

Trigger fit_lost_waits(const Trigger *trigger) {
    Trigger kept = {0};
    for (size_t i = 0; i < trigger->count; i++)
        if (is_lost_wait(&trigger->steps[i]))
            kept.steps[kept.count++] = trigger->steps[i];
    return kept;
}

/* Steps that one timeline gets wrong, and a hand-off that is lost, have different causes. */
static bool spans_timelines(const Trigger *trigger) {
    return fit_lost_waits(trigger).count ||
           attribute_set_has(fit_telling_attributes(trigger), ATTRIBUTE_HAND_OFF);
}

bool fit_is_variant(const Trigger *old, const Trigger *new, bool is_strict) {
    Trigger old_waits = fit_lost_waits(old);
    Trigger new_waits = fit_lost_waits(new);
    bool lose_one_wait = fit_names_same_call(&old_waits, &new_waits);
    if (new_waits.count && (!lose_one_wait || !is_strict))
        return lose_one_wait;
    if (old->count > 1 && new->count > 1 && spans_timelines(old) != spans_timelines(new))
        return false;
    /* Several steps that lack what one step needs have another cause. */
    if (old->count == 1 && new->count > 1 &&
        !attribute_set_covers(fit_telling_attributes(new),
                              attributes_unusual(fit_telling_attributes(old))))
        return false;
    /* A step that nearly any call can be says nothing of a bug in one of them. */
    return ((old->count > 1) == (new->count > 1) || fit_names_same_call(old, new)) &&
           pair_up((Likeness){0}, old, 0, new, 0, is_strict);
}

static bool has_api(const Term *step, Api api) {
    for (size_t row = 0; row < ACTION_COUNT; row++)
        if (action_set_has(&step->actions, row) && actions[row].api == api)
            return true;
    return false;
}

/* A producer, a consumer on another timeline, and no third step that the failure needs. */
static bool is_plain_hand_off(const Trigger *trigger) {
    size_t count = 0;
    for (size_t i = 0; i < trigger->count; i++)
        count += !is_synchronization(&trigger->steps[i]);
    return count <= 2 && spans_timelines(trigger) &&
           (trigger->same_object || fit_lost_waits(trigger).count);
}

static void add_accesses_of_its_apis(Term *step) {
    for (size_t row = 0; row < ACTION_COUNT; row++)
        if (action_is_access((Action)row) && has_api(step, actions[row].api))
            action_set_add(&step->actions, row);
}

bool fit_join(Trigger *trigger, const Trigger *other) {
    /* Where a wait or a hand-off is lost, the calls that it was to order matter little. */
    bool loses_order = is_plain_hand_off(trigger) && is_plain_hand_off(other);
    Trigger joined = *trigger;
    if (joined.count != other->count || trigger_has_breach(trigger) || trigger_has_breach(other))
        return false;
    bool are_waits = joined.count > 1 && synchronization_of(&joined).count == joined.count &&
                     synchronization_of(other).count == other->count;
    /* One call that others overtake is a bug of that call, whichever they are. */
    bool has_anchor = loses_order && !are_waits;
    for (size_t i = 0; i < joined.count && (are_waits || joined.same_object & other->same_object);
         i++)
        has_anchor |= name_one_call(&joined.steps[i], &other->steps[i]);
    for (size_t i = 0; i < joined.count; i++) {
        Term *step = &joined.steps[i];
        const Term *like = &other->steps[i];
        if (!share_a_call(&step->actions, &like->actions) &&
            (!has_anchor || (!are_waits && (is_synchronization(step) || is_synchronization(like)))))
            return false;
        action_set_join(&step->actions, &like->actions);
        if (loses_order && is_only(step, action_is_access))
            add_accesses_of_its_apis(step);
        step->attributes = attribute_set_both(step->attributes, like->attributes);
        step->absent = attribute_set_both(step->absent, like->absent);
    }
    joined.same_object &= other->same_object;
    /* Particular calls on one object say enough by themselves. */
    bool is_telling =
        are_waits || !attribute_set_is_empty(attributes_unusual(fit_telling_attributes(&joined))) ||
        (__builtin_popcount(joined.same_object) > 1 && fit_names_same_call(&joined, &joined));
    if (is_telling)
        *trigger = joined;
    return is_telling;
}

void fit_keep_rarest_part(Trigger *trigger) {
    Trigger rarest = {0};
    unsigned most = 0;
    for (size_t first = 0; first < trigger->count; first++) {
        bool is_shared = trigger->same_object >> first & 1U;
        Trigger part = {0};
        for (size_t i = 0; i < trigger->count; i++)
            if (is_shared ? trigger->same_object >> i & 1U : i == first)
                part.steps[part.count++] = trigger->steps[i];
        part.same_object = is_shared ? (1U << part.count) - 1 : 0;
        unsigned needs = attribute_set_count(attributes_unusual(fit_telling_attributes(&part)));
        rarest = needs > most ? part : rarest;
        most = MAX(most, needs);
    }
    if (most)
        *trigger = rarest;
}

AttributeSet fit_telling_attributes(const Trigger *trigger) {
    AttributeSet all = {0};
    for (size_t i = 0; i < trigger->count; i++)
        all = attribute_set_union(all, without_scales(most_telling(trigger->steps[i].attributes)));
    return all;
}
