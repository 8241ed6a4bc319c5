#include "triage/trigger/recognize.h"

#include "base/clock.h"
#include "finding/failure_rate.h"
#include "generator/filter/cure.h"
#include "triage/trigger/fit.h"
#include "triage/trigger/missing_check.h"

#include <stdlib.h>
#include <string.h>

/* For a race to show again, or for an entry's own program to. */
#define SEARCH_SECONDS 5.0

enum {
    /* Most bugs show at once. The other two rule out rates of 3% and of 0.1%. */
    QUICK_RUNS = 10,
    TELLING_RUNS = 100,
    MOST_RUNS = 3000,
    /* One lost ordering shows in several ways, so one failure that does not fit is not the end. */
    MOST_OTHER_FAILURES = 3,
    /* A cured program gets so many runs for each that the failure took to show again. */
    CURED_RUNS = 4,
};

static bool is_race(const Variant *variant) {
    return !variant_only_fails(variant, "mismatch:data") &&
           !variant_only_fails(variant, "error:") && !variant_only_fails(variant, "leak:");
}

uint64_t recognize_runs_to_clear(const Variant *variant) {
    uint64_t usual = is_race(variant) ? MOST_RUNS : TELLING_RUNS;
    return MAX(usual, rate_runs_to_show(rate_of_program(&variant->program)));
}

static double timeout_for(const Variant *variant) {
    for (size_t i = 0; i < variant->ways.count; i++)
        if (string_starts_with(variant->ways.items[i], "hang:"))
            return KNOWN_HANG_SECONDS;
    return 0;
}

bool recognize_check_is_open(const Variant *variant) {
    const Check *check = &variant->check;
    return !check->excluded && variant_has_own_program(variant) &&
           (check->status == CHECK_NOT_MADE || check->status == CHECK_UNDECIDED ||
            (check->status == CHECK_FAILS_OTHERWISE && check->other_failures &&
             check->other_failures < MOST_OTHER_FAILURES &&
             check->runs < recognize_runs_to_clear(variant)));
}

typedef struct {
    Variant *variant;
    void (*other)(void *context, const Finding *finding);
    void *context;
} Checking;

static bool settles(void *context, const Finding *finding) {
    const Checking *checking = context;
    Check *check = &checking->variant->check;
    if (variant_has_way(checking->variant, finding) && !checking->variant->is_fixed) {
        check->status = CHECK_OCCURS;
        memcpy(checking->variant->site, finding->site, sizeof finding->site);
        return true;
    }
    bool is_back = variant_has_way(checking->variant, finding);
    if (check->status != CHECK_OCCURS)
        check->status = is_back ? CHECK_OCCURS : CHECK_FAILS_OTHERWISE;
    if (!is_back && !check->other_failures++)
        snprintf(check->other_signature, sizeof check->other_signature, "%s", finding->signature);
    if (checking->other && (is_back || check->other_failures == 1))
        checking->other(checking->context, finding);
    return is_back || check->other_failures >= MOST_OTHER_FAILURES || finding_costs_worker(finding);
}

void recognize_check(const Recognizer *recognizer, Variant *variant, bool is_quick, double deadline,
                     void (*other)(void *context, const Finding *finding), void *context) {
    Check *check = &variant->check;
    uint64_t needed = recognize_runs_to_clear(variant);
    ReplayResult result = {.runs = check->runs};
    Job job = {&variant->program,
               .runs = is_quick ? QUICK_RUNS : needed - MIN(check->runs, needed - 1),
               .failures = 1,
               .deadline = deadline,
               .timeout = timeout_for(variant),
               .fresh = !is_quick,
               .counts = settles,
               .context = &(Checking){variant, other, context}};
    recognizer->runner.run(recognizer->runner.context, &job, &result);
    check->runs = result.runs;
    if (check->status == CHECK_FAILS_OTHERWISE && result.failures)
        check->other_failures = MOST_OTHER_FAILURES;
    if (check->status < CHECK_GONE && check->runs)
        check->status = !is_quick && check->runs >= needed ? CHECK_GONE : CHECK_UNDECIDED;
    replay_result_free(&result);
}

static bool is_of_step(const Trigger *trigger, const Plan *plan, const StepAttributes *rows,
                       uint32_t number) {
    for (size_t i = 0; i < trigger->count; i++) {
        if (action_set_has(&trigger->steps[i].actions, DECLARATION))
            return true;
        for (size_t row = 0; row < plan->count; row++)
            if (plan->operations[row].index + 1 == number &&
                term_matches(&trigger->steps[i], &rows[row]))
                return true;
    }
    return false;
}

/* Where the step at fault is certain, it must be one of the trigger's. */
static bool has_trigger(const Variant *variant, const Program *program, const Finding *finding) {
    Plan plan;
    bool has = false;
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    for (size_t i = 0; i < variant->triggers.count && !has; i++) {
        const Trigger *trigger = &variant->triggers.items[i];
        has =
            trigger_find(trigger, rows, step_attributes_count(&plan), NULL) &&
            (!finding->serial || !finding->step || is_of_step(trigger, &plan, rows, finding->step));
    }
    free(rows);
    plan_free(&plan);
    return has;
}

/* Where its version is listed, an entry applies until a replay shows that it is fixed. */
static bool applies(const Recognizer *recognizer, const KnownBug *bug, Variant *variant) {
    const Description *description = recognizer->description;
    if (variant->check.status == CHECK_OCCURS || known_lists_version(bug, description))
        return true;
    if (recognize_check_is_open(variant) &&
        capabilities_suffice(&description->capabilities, &variant->program, NULL, NULL))
        recognize_check(recognizer, variant, false, clock_now() + SEARCH_SECONDS, NULL, NULL);
    return variant->check.status == CHECK_OCCURS;
}

static bool has_way(void *variant, const Finding *finding) {
    return variant_has_way(variant, finding);
}

/* How many runs it takes to fail in the variant's way, or 0 if it does not. What has gone wrong
 * just once may be a step that fails now and then by itself, which sync mode shows. */
static uint64_t runs_to_recur(const Recognizer *recognizer, Variant *variant, Program program,
                              const Finding *finding) {
    ReplayResult result = {0};
    Job job = {&program,
               .runs = MOST_RUNS,
               1,
               .deadline = clock_now() + SEARCH_SECONDS,
               .timeout = timeout_for(variant),
               .counts = has_way,
               .context = variant};
    bool is_its_way = variant_has_way(variant, finding);
    if (is_its_way && (finding->serial || finding->kind == FINDING_LEAK))
        return 1;
    if (!is_its_way) {
        program.check = CHECK_SYNC;
        job.runs = TELLING_RUNS;
    }
    recognizer->runner.run(recognizer->runner.context, &job, &result);
    uint64_t runs = result.failures ? result.runs : 0;
    replay_result_free(&result);
    return runs;
}

/* It is cured of every trigger, so that no other known bug fails it. */
static bool is_cured(const Recognizer *recognizer, const Program *program, uint64_t runs,
                     Finding *rest) {
    ReplayResult result = {0};
    Program cured;
    Triggers *triggers = known_triggers(recognizer->known, recognizer->description);
    program_copy(&cured, program);
    bool is_left =
        cure_each(&cured, triggers->items, triggers->count, &recognizer->description->capabilities);
    Job job = {&cured, .runs = CURED_RUNS * runs, 1};
    bool is_sound = !is_left || recognizer->runner.run(recognizer->runner.context, &job, &result);
    bool passes = is_sound && !result.failures;
    if (result.failures && rest)
        *rest = result.kinds[0].finding;
    replay_result_free(&result);
    program_free(&cured);
    free(triggers);
    return passes;
}

static bool may_be(const Variant *variant, const Finding *finding) {
    return variant_has_way(variant, finding) ||
           (strcmp(finding_way(finding).text, "mismatch:race") == 0 &&
            variant_only_fails(variant, "mismatch:data"));
}

static KnownBug *accept_as(KnownBug *bug, Variant *variant, Finding *finding) {
    variant->check.status = CHECK_OCCURS;
    if (!bug->folder)
        snprintf(finding->known_as, sizeof finding->known_as, "%s", bug->name);
    return bug;
}

/* An entry's own program needs no experiment, nor can a start-up trial have one. */
static KnownBug *find_at_sight(const Recognizer *recognizer, const Program *program,
                               Finding *finding) {
    for (size_t i = 0; i < recognizer->known->count; i++) {
        KnownBug *bug = recognizer->known->items[i];
        if (!known_is_for(bug, recognizer->description))
            continue;
        bool has_program = finding_has_own_program(finding);
        const Variant *own = program && has_program ? known_variant_of(bug, program) : NULL;
        for (size_t j = 0; j < bug->variants.count; j++) {
            Variant *variant = &bug->variants.items[j];
            if (!variant->is_fixed && (!has_program || variant == own) &&
                variant_has_way(variant, finding))
                return accept_as(bug, variant, finding);
        }
    }
    return NULL;
}

KnownBug *recognize(const Recognizer *recognizer, const Program *program, Finding *finding,
                    Finding *rest) {
    if (rest)
        *rest->signature = '\0';
    KnownBug *at_sight = find_at_sight(recognizer, program, finding);
    if (at_sight || !program || !finding_has_own_program(finding))
        return at_sight;
    for (size_t i = 0; i < recognizer->known->count; i++) {
        KnownBug *bug = recognizer->known->items[i];
        for (Variant *variant = bug->variants.items;
             variant < bug->variants.items + bug->variants.count; variant++) {
            if (!variant_is_in_force(bug, variant, recognizer->description) ||
                !may_be(variant, finding) || !has_trigger(variant, program, finding) ||
                !applies(recognizer, bug, variant))
                continue;
            uint64_t runs = runs_to_recur(recognizer, variant, *program, finding);
            if (runs)
                return is_cured(recognizer, program, runs, rest) ? accept_as(bug, variant, finding)
                                                                 : NULL;
        }
    }
    return NULL;
}

/* A read-back that comes too early is a misread if the second one comes in time. */
bool recognize_resembles(const KnownBug *bug, const Program *program, const Finding *finding) {
    for (const Variant *variant = bug->variants.items;
         variant < bug->variants.items + bug->variants.count; variant++)
        if ((may_be(variant, finding) ||
             (finding->kind == FINDING_MISMATCH && variant_only_fails(variant, "mismatch:race"))) &&
            has_trigger(variant, program, finding))
            return true;
    return false;
}

void recognize_all(const Recognizer *recognizer, const Program *program, ReplayResult *result) {
    for (size_t i = 0; i < result->kind_count; i++)
        if (!*result->kinds[i].finding.known_as)
            recognize(recognizer, program, &result->kinds[i].finding, NULL);
}

/* What all of a bug's triggers need is its likely cause. A new one that needs something else only
 * resembles one variant, and would lead the next even further away. */
static bool keeps_cause(const KnownBug *bug, const Trigger *new) {
    AttributeSet kept = fit_telling_attributes(new);
    AttributeSet cause = {0};
    size_t count = 0;
    for (const Variant *old = bug->variants.items; old < bug->variants.items + bug->variants.count;
         old++) {
        for (size_t i = 0; i < old->triggers.count; i++) {
            AttributeSet needed = fit_telling_attributes(&old->triggers.items[i]);
            /* It is that trigger with less needed. */
            if (attribute_set_covers(needed, kept))
                return true;
            cause = count++ ? attribute_set_both(cause, needed) : needed;
        }
    }
    return count < 2 || attribute_set_is_empty(cause) ||
           !attribute_set_is_empty(attribute_set_both(cause, kept));
}

/* A bug that takes several waits is in how they go together, whatever they are to order. */
static bool has_waits_of(const Program *program, const Trigger *trigger) {
    Trigger waits = fit_lost_waits(trigger);
    return waits.count > 1 && trigger_is_in(&waits, program);
}

bool recognize_is_form_of(const KnownBug *bug, const Variant *old, const Variant *new,
                          bool is_strict) {
    const Trigger *learnt = new->triggers.items;
    if (*old->site && strcmp(old->site, new->site) == 0)
        return true;
    for (size_t i = 0; i < old->triggers.count; i++) {
        const Trigger *trigger = &old->triggers.items[i];
        if (trigger_is_in(trigger, &new->program) ||
            (fit_lost_waits(learnt).count > 1 && has_waits_of(&new->program, trigger)))
            return true;
        /* Invalid calls are swept one by one, so one that no list has is a new missing check. */
        if (trigger_has_breach(trigger) || trigger_has_breach(learnt)
                ? !is_strict && missing_check_is_same(trigger, learnt)
                : keeps_cause(bug, learnt) &&
                      (fit_is_variant(trigger, learnt, is_strict) ||
                       (!is_strict && trigger_is_in(learnt, &old->program))))
            return true;
    }
    return false;
}

static bool is_data_or_race(const Variant *variant) {
    return variant_only_fails(variant, "mismatch:data") ||
           variant_only_fails(variant, "mismatch:race");
}

/* Where it takes several steps, chance decides whether it fails with a wait after each too. */
static bool fails_alike(const Variant *old, const Variant *new, const Finding *finding) {
    return variant_has_way(old, finding) ||
           (old->triggers.count && old->triggers.items->count > 1 &&
            new->triggers.items->count > 1 &&
            fit_names_same_call(old->triggers.items, new->triggers.items) && is_data_or_race(old) &&
            is_data_or_race(new));
}

static bool has_form(const KnownBug *bug, const Description *description, const Variant *variant,
                     const Finding *finding, bool in_same_call) {
    for (const Variant *old = bug->variants.items; old < bug->variants.items + bug->variants.count;
         old++) {
        bool is_near = in_same_call
                           ? old->triggers.count &&
                                 fit_names_same_call(old->triggers.items, variant->triggers.items)
                           : bug->api == finding->api;
        if (is_near && variant_is_in_force(bug, old, description) &&
            (old->check.status == CHECK_OCCURS || known_lists_version(bug, description)) &&
            fails_alike(old, variant, finding) &&
            recognize_is_form_of(bug, old, variant, !bug->folder))
            return true;
    }
    return false;
}

KnownBug *recognize_variant(const KnownList *known, const Description *description,
                            const Variant *variant, const Finding *finding) {
    for (int in_same_call = 1; in_same_call >= 0; in_same_call--)
        for (size_t i = 0; i < known->count; i++)
            if (has_form(known->items[i], description, variant, finding, in_same_call))
                return known->items[i];
    return NULL;
}
