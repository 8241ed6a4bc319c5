#include "triage/trigger/generalize.h"

#include "base/clock.h"
#include "finding/describe.h"
#include "finding/poison.h"
#include "generator/edit/edit.h"
#include "generator/filter/cure.h"
#include "generator/filter/guess.h"
#include "generator/vary.h"
#include "oracle/legality/legality.h"
#include "program/breach.h"
#include "program/queues.h"
#include "program/validate.h"
#include "triage/trigger/fit.h"
#include "triage/trigger/missing_check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the time, for the attributes. The rest is for other calls. */
#define ATTRIBUTES_SHARE 0.7
/* So many runs for each expected failure see one 19 times in 20. */
#define LIKELY 3.0

enum {
    MOST_EXAMPLES = 400,
    MOST_RUNS = 200,
    /* Where each failure costs a worker, or a time-out. An experiment then changes more at once. */
    COSTLY_FAILURES = 30,
    HANGS = 8,
    MOST_LEADS = 6,
    ACTION_TRIES = 24,
    /* Having seen so many other calls fail and none pass, it takes the rest to fail too. */
    TELLING_CALLS = 3,
};

typedef enum { TRIAL_PASSES, TRIAL_FAILS, TRIAL_SAYS_NOTHING } TrialOutcome;

typedef struct {
    const GeneralizeOptions *options;
    Finding bug;
    Lesson *lesson;
    Program base; /* each step's `line` is its number here */
    Trigger trigger;
    uint32_t lines[MAX_TRIGGER_STEPS]; /* of the trigger's steps; 0 for an object */
    size_t object;                     /* of a trigger that is only that */
    LIST(Example) examples;
    Programs programs; /* of the examples */
    Random random;
    double deadline;
    unsigned failures_left;
    bool ended;
} Generalizer;

static void add_lead(Generalizer *generalizer, const Program *program) {
    Program copy;
    if (generalizer->lesson->leads.count == MOST_LEADS)
        return;
    program_copy(&copy, program);
    LIST_ADD(generalizer->lesson->leads, copy);
}

static bool goes_on(const Generalizer *generalizer) {
    return !generalizer->ended && generalizer->failures_left && clock_now() < generalizer->deadline;
}

/* A run whose data is compared after its last step has neither crashed nor hung. */
static bool rules_out(const Finding *bug, const Program *program, const Finding *other) {
    return (bug->kind == FINDING_CRASH || bug->kind == FINDING_HANG) && bug->serial &&
           other->kind == FINDING_MISMATCH &&
           (program->check != CHECK_SYNC || other->step == program->step_count);
}

static TrialOutcome run(Generalizer *generalizer, const Program *program) {
    const GeneralizeOptions *options = generalizer->options;
    ReplayResult result = {0};
    Job job = {program, .runs = (uint64_t)fmin(ceil(LIKELY / options->rate) - 1, MOST_RUNS), 1,
               .timeout = generalizer->bug.kind == FINDING_HANG ? KNOWN_HANG_SECONDS : 0};
    job.is_trial = true;
    job.leak = generalizer->bug.growth;
    if (generalizer->ended || triggers_gained(options->avoided, &generalizer->base, program))
        return TRIAL_SAYS_NOTHING;
    generalizer->ended = !options->runner.run(options->runner.context, &job, &result);
    TrialOutcome outcome =
        result.failures || generalizer->ended ? TRIAL_SAYS_NOTHING : TRIAL_PASSES;
    if (result.kind_count == 1 && rules_out(&generalizer->bug, program, &result.kinds[0].finding))
        outcome = TRIAL_PASSES;
    for (size_t i = 0; i < result.kind_count; i++)
        if (finding_same_way(&result.kinds[i].finding, &generalizer->bug))
            outcome = TRIAL_FAILS;
    if (result.failures && finding_costs_worker(&result.kinds[0].finding))
        generalizer->failures_left -= generalizer->failures_left > 0;
    if (result.failures && outcome != TRIAL_FAILS)
        add_lead(generalizer, program);
    replay_result_free(&result);
    return outcome;
}

/* Makes `program` the base if it fails too, and takes it over. */
static bool try_base(Generalizer *generalizer, Program program) {
    bool fails = validate_program(&program, NULL) && legality_holds(&program) &&
                 run(generalizer, &program) == TRIAL_FAILS;
    program_free(fails ? &generalizer->base : &program);
    if (fails)
        generalizer->base = program;
    return fails;
}

static Program with_check(const Program *program, CheckMode mode) {
    Program copy;
    program_copy(&copy, program);
    copy.check = mode;
    return copy;
}

/* A witness is a read like any other, and may be a part of the trigger. So those that the failure
 * needs become steps. */
static void spell_out_witnesses(Generalizer *generalizer) {
    enum { ADDED = UINT32_MAX - 1 };
    Program *base = &generalizer->base;
    bool is_serial = generalizer->bug.serial && generalizer->bug.kind != FINDING_LEAK;
    if (base->check == CHECK_SYNC ||
        (is_serial && try_base(generalizer, with_check(base, CHECK_SYNC))) ||
        base->check == CHECK_END ||
        (!is_serial && try_base(generalizer, with_check(base, CHECK_END))))
        return;
    Plan plan;
    Program spelt = with_check(base, is_serial ? CHECK_SYNC : CHECK_END);
    plan_build(&plan, base, CHECK_STEP);
    for (size_t i = plan.count; i-- > 0;) {
        Step step = plan.operations[i].step;
        step.line = ADDED;
        step.trails = false;
        if (plan.operations[i].witness && !plan.operations[i].round)
            program_insert_step(&spelt, plan.operations[i].index + 1, step);
    }
    plan_free(&plan);
    if (!try_base(generalizer, spelt))
        return;
    for (size_t i = base->step_count; i-- > 0;) {
        Program fewer = with_check(base, base->check);
        program_remove_step(&fewer, i);
        if (base->steps[i].line == ADDED)
            try_base(generalizer, fewer);
        else
            program_free(&fewer);
    }
}

static size_t count_accesses(const Program *program) {
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++)
        count += action_is_access(program->steps[i].action);
    return count;
}

/* A wait is a part of the trigger if the same accesses pass with other ways of waiting. */
static bool is_wait_needed(Generalizer *generalizer, Action action) {
    enum { WAYS = 3 };
    size_t passes = 0;
    for (int way = 0; way < WAYS; way++) {
        Program varied;
        if (!vary_synchronization(&generalizer->base, action, generalizer->options->capabilities,
                                  &generalizer->random, &varied))
            continue;
        TrialOutcome outcome = count_accesses(&varied) == count_accesses(&generalizer->base)
                                   ? run(generalizer, &varied)
                                   : TRIAL_SAYS_NOTHING;
        program_free(&varied);
        if (outcome == TRIAL_FAILS)
            return false;
        passes += outcome == TRIAL_PASSES;
    }
    return passes;
}

/* Marks the steps besides the accesses that the failure needs. Returns the lost wait, or
 * ACTION_COUNT. Of several it is the last, unless the finding has named a wait already. */
static Action mark_needed(Generalizer *generalizer, bool *needed) {
    const Program *base = &generalizer->base;
    const Finding *bug = &generalizer->bug;
    ActionSet tried = {0};
    ActionSet lost = {0};
    Action last = ACTION_COUNT;
    for (size_t i = 0; i < base->step_count; i++) {
        Action action = base->steps[i].action;
        if (!bug->serial && bug->kind == FINDING_MISMATCH && action_is_wait(action) &&
            !action_set_has(&tried, action) && is_wait_needed(generalizer, action))
            action_set_add(&lost, last = action);
        action_set_add(&tried, action);
        needed[i] = action_set_has(&lost, action) ||
                    (bug->kind != FINDING_MISMATCH && bug->serial &&
                     base->steps[i].line == bug->step && action_is_synchronization(action));
    }
    return action_set_count(&lost) == 1 || !bug->race ? last : ACTION_COUNT;
}

/* Repair may have replaced a wait with one just like it. */
static bool is_step_of_trigger(const Generalizer *generalizer, size_t index,
                               const Operation *operation) {
    uint32_t line = operation->step.line;
    return !operation->witness &&
           (line ? line == generalizer->lines[index]
                 : !action_is_access(operation->step.action) &&
                       action_set_has(&generalizer->trigger.steps[index].actions,
                                      operation->step.action));
}

/* False if the program has lost a step of the trigger. */
static bool describe(const Generalizer *generalizer, const Program *program, Example *example) {
    Plan plan;
    size_t found = 0;
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    if (!generalizer->lines[0] && generalizer->object < program->object_count)
        example->steps[found++] = rows[plan.count + generalizer->object].attributes;
    for (size_t row = 0; row < plan.count && found < generalizer->trigger.count; row++)
        if (is_step_of_trigger(generalizer, found, &plan.operations[row]))
            example->steps[found++] = rows[row].attributes;
    free(rows);
    plan_free(&plan);
    return found == generalizer->trigger.count;
}

/* A leak or a hang leaves time for few experiments, so its program may be far from minimal. If it
 * is in a call that only a step's churn makes, the rest of the program is taken not to matter. */
static bool is_of_churn(const Generalizer *generalizer) {
    const Finding *bug = &generalizer->bug;
    if ((bug->kind != FINDING_LEAK && bug->kind != FINDING_HANG) || !bug->step ||
        bug->step > generalizer->base.step_count)
        return false;
    const Step *step = &generalizer->base.steps[bug->step - 1];
    return step->churn && action_is_access(step->action) &&
           strcmp(bug->call, actions[step->action].call) != 0;
}

static AttributeSet churn_in(AttributeSet set) {
    return attribute_set_union(attribute_set_only(set, ATTRIBUTE_CHURN, ATTRIBUTE_QUEUE_KINDS),
                               attribute_set_only(set, ATTRIBUTE_LEAKS, ATTRIBUTE_LEAKS + 1));
}

static void start_trigger(Generalizer *generalizer, const bool *needed) {
    Plan plan;
    Program *base = &generalizer->base;
    for (size_t i = 0; i < base->step_count; i++)
        base->steps[i].line = (uint32_t)i + 1;
    plan_build(&plan, base, base->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    KeyRows key = guess_key_rows(&plan, rows, needed);
    for (size_t i = 0; i < key.count && is_of_churn(generalizer); i++)
        if (plan.operations[key.rows[i]].index + 1 == generalizer->bug.step)
            key = (KeyRows){1, {key.rows[i]}};
    Example first = {.fails = true};
    generalizer->trigger = guess_from_rows(rows, &key);
    if (is_of_churn(generalizer) && key.count == 1)
        *generalizer->trigger.steps = term_of_api(actions[rows[*key.rows].action].api,
                                                  churn_in(generalizer->trigger.steps->attributes));
    for (size_t i = 0; i < key.count; i++) {
        first.steps[i] = rows[key.rows[i]].attributes;
        generalizer->lines[i] =
            key.rows[i] < plan.count ? plan.operations[key.rows[i]].index + 1 : 0;
        generalizer->object = key.rows[i] - MIN(key.rows[i], plan.count);
    }
    LIST_ADD(generalizer->examples, first);
    LIST_ADD(generalizer->programs, with_check(base, base->check));
    free(rows);
    plan_free(&plan);
}

static bool is_novel(const Generalizer *generalizer, const Example *example) {
    /* Ranges and data that no attribute tells apart may still decide. */
    size_t alike = 0;
    size_t most = finding_costs_worker(&generalizer->bug) ? 1 : 3;
    for (size_t i = 0; i < generalizer->examples.count; i++)
        alike += memcmp(generalizer->examples.items[i].steps, example->steps,
                        sizeof example->steps) == 0;
    return alike < most;
}

/* Some things can change only after another has, so experiments start from other failures too. */
static const Program *choose_start(Generalizer *generalizer) {
    size_t index = random_below(&generalizer->random, generalizer->examples.count);
    bool is_far =
        generalizer->examples.items[index].fails && random_one_in(&generalizer->random, 2);
    return &generalizer->programs.items[is_far ? index : 0];
}

/* Runs it and keeps it as an example, if it is a new one. Takes the program over. */
static bool try_example(Generalizer *generalizer, Program varied, Example example) {
    TrialOutcome outcome =
        is_novel(generalizer, &example) ? run(generalizer, &varied) : TRIAL_SAYS_NOTHING;
    example.fails = outcome == TRIAL_FAILS;
    if (outcome == TRIAL_SAYS_NOTHING) {
        program_free(&varied);
        return false;
    }
    LIST_ADD(generalizer->examples, example);
    LIST_ADD(generalizer->programs, varied);
    return true;
}

static bool vary(Generalizer *generalizer, const Program *start, unsigned changes, Program *varied,
                 Example *example) {
    *example = (Example){0};
    if (!vary_attributes(start, changes, generalizer->options->capabilities, &generalizer->random,
                         varied))
        return false;
    bool is_whole = describe(generalizer, varied, example);
    if (!is_whole)
        program_free(varied);
    return is_whole;
}

/* The guess keeps each unusual attribute that no example lacks, so those come first. */
static void doubt_guess(Generalizer *generalizer) {
    enum { TRIES = 200 };
    const Trigger *guess = &generalizer->trigger;
    Trigger doubted = *guess;
    for (int try = 0; try < TRIES && goes_on(generalizer); try++) {
        Program varied;
        Example example;
        if (!vary(generalizer, &generalizer->base, 1, &varied, &example))
            continue;
        if (fit_covers(&doubted, &example))
            program_free(&varied);
        else if (try_example(generalizer, varied, example))
            for (size_t i = 0; i < guess->count; i++)
                doubted.steps[i].attributes =
                    attribute_set_both(doubted.steps[i].attributes, example.steps[i]);
    }
}

static void gather_examples(Generalizer *generalizer) {
    bool is_costly = finding_costs_worker(&generalizer->bug);
    doubt_guess(generalizer);
    for (int tries = 0; tries < 16 * MOST_EXAMPLES && generalizer->examples.count < MOST_EXAMPLES &&
                        goes_on(generalizer) && generalizer->bug.kind != FINDING_HANG;
         tries++) {
        Program varied;
        Example example;
        unsigned changes =
            random_between(&generalizer->random, is_costly ? 3 : 1, is_costly ? 6 : 3);
        if (vary(generalizer, choose_start(generalizer), changes, &varied, &example))
            try_example(generalizer, varied, example);
    }
}

static size_t index_of_line(const Program *program, uint32_t line) {
    size_t index = 0;
    while (index < program->step_count && program->steps[index].line != line)
        index++;
    return index;
}

/* A program that still has this step of the trigger, and that a cure has made pass. */
static bool find_control(Generalizer *generalizer, size_t step, Program *control) {
    const Trigger *trigger = &generalizer->trigger;
    uint32_t line = generalizer->lines[step];
    program_copy(control, &generalizer->base);
    if (cure_each(control, trigger, 1, generalizer->options->capabilities) &&
        index_of_line(control, line) < control->step_count)
        return true;
    program_free(control);
    for (size_t i = 0; i < generalizer->examples.count; i++) {
        const Example *example = &generalizer->examples.items[i];
        if (!example->fails && !fit_covers(trigger, example)) {
            program_copy(control, &generalizer->programs.items[i]);
            return true;
        }
    }
    program_copy(control, &generalizer->base);
    size_t other = index_of_line(control, generalizer->lines[step ? 0 : trigger->count - 1]);
    if (trigger->count > 1)
        program_remove_step(control, other);
    if (trigger->count > 1 && edit_remove_broken_steps(control) &&
        index_of_line(control, line) < control->step_count)
        return true;
    program_free(control);
    return vary_objects(&generalizer->base, index_of_line(&generalizer->base, line),
                        generalizer->options->capabilities, &generalizer->random, control);
}

/* Whether the example has the trigger, but for a pitch that its action cannot have. */
static bool is_covered(const Generalizer *generalizer, size_t step, Action action,
                       Example example) {
    if (!action_has(action, TRAIT_ROWS))
        example.steps[step] = attribute_set_with(example.steps[step], ATTRIBUTE_PITCHED);
    return fit_covers(&generalizer->trigger, &example);
}

/* Whether its step still has all the objects that it had in common with the trigger's others. */
static bool keeps_relation(const Generalizer *generalizer, const Program *program,
                           const Program *varied, size_t step) {
    const Step *old = &program->steps[index_of_line(program, generalizer->lines[step])];
    const Step *new = &varied->steps[index_of_line(varied, generalizer->lines[step])];
    for (const Step *other = program->steps; other < program->steps + program->step_count; other++)
        for (uint32_t i = 0;
             i < program->object_count && other != old && action_is_access(other->action); i++)
            if (step_touches(other, i) && step_touches(old, i) &&
                (!step_touches(new, i) ||
                 (action_writes(old->action) == action_writes(new->action) &&
                  action_writes(old->action) &&
                  (old->target.object == i) != (new->target.object == i))))
                return false;
    return true;
}

/* Runs the program with another action at this step. The base has to stay inside the trigger. A
 * control has to stay outside. */
static TrialOutcome run_with(Generalizer *generalizer, const Program *program, size_t step,
                             Action action) {
    bool is_control = program != &generalizer->base;
    size_t index = index_of_line(program, generalizer->lines[step]);
    Step like = {action, .breach = program->steps[index].breach};
    for (int try = 0; try < ACTION_TRIES; try++) {
        Program varied;
        Example example = {0};
        if (!vary_call(program, index, &like, generalizer->options->capabilities,
                       &generalizer->random, &varied))
            continue;
        bool is_inside = describe(generalizer, &varied, &example) &&
                         is_covered(generalizer, step, action, example);
        bool is_fit = is_control ? !is_inside
                                 : is_inside && keeps_relation(generalizer, program, &varied, step);
        TrialOutcome outcome = is_fit ? run(generalizer, &varied) : TRIAL_SAYS_NOTHING;
        program_free(&varied);
        if (is_fit)
            return outcome;
    }
    return TRIAL_SAYS_NOTHING;
}

static bool has_wait(const Trigger *trigger, const uint32_t *lines, const Program *base) {
    for (size_t i = 0; i < trigger->count; i++)
        if (action_is_wait(base->steps[lines[i] - 1].action))
            return true;
    return false;
}

/* Another call has the same bug if it fails in this one's place, and the same cure cures it. */
static void widen_step(Generalizer *generalizer, size_t step) {
    const Program *base = &generalizer->base;
    Action own = base->steps[generalizer->lines[step] - 1].action;
    Term *term = &generalizer->trigger.steps[step];
    ActionSet *wider = &term->actions;
    size_t passes[2] = {0}; /* of reads, and of writes */
    size_t failures[2] = {0};
    ActionSet passing = {0};
    Program control;
    if (!action_is_access(own) || !find_control(generalizer, step, &control))
        return;
    failures[action_writes(own)]++;
    for (size_t row = 0; row < ACTION_COUNT && goes_on(generalizer); row++) {
        Action action = (Action)row;
        if (action == own || !action_is_access(action) || actions[action].api != actions[own].api)
            continue;
        TrialOutcome outcome = run_with(generalizer, base, step, action);
        if (outcome == TRIAL_PASSES)
            action_set_add(&passing, action);
        passes[action_writes(action)] += outcome == TRIAL_PASSES;
        if (outcome != TRIAL_FAILS || run_with(generalizer, &control, step, action) != TRIAL_PASSES)
            continue;
        failures[action_writes(action)]++;
        action_set_add(wider, action);
        if (!action_has(action, TRAIT_ROWS))
            term->attributes =
                attribute_set_without(term->attributes, ATTRIBUTE_PITCHED, ATTRIBUTE_PITCHED + 1);
    }
    program_free(&control);
    term_add_same_calls(term, &passing);
    workarounds_note_calls(&generalizer->lesson->workarounds, step, own, &passing);
    bool is_any_api = has_wait(&generalizer->trigger, generalizer->lines, base);
    if (failures[0] + failures[1] < (size_t)TELLING_CALLS - is_any_api)
        return;
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        bool writes = action_writes((Action)row);
        if (action_is_access((Action)row) && (is_any_api || actions[row].api == actions[own].api) &&
            !passes[writes] && (failures[writes] || !passes[!writes]))
            action_set_add(wider, row);
    }
}

/* The last such wait before the later of the finding's steps, or else the first after it. */
static void blame_wait(const Program *program, Action action, Finding *finding) {
    if (finding->race && strcmp(finding->call, actions[action].call) == 0)
        return;
    finding->wait_step = 0;
    for (uint32_t i = 0; i < program->step_count; i++)
        if (program->steps[i].action == action &&
            (!finding->wait_step || i < MAX(finding->step, finding->other_step)))
            finding->wait_step = i + 1;
    finding->race = true;
    finding->api = actions[action].api;
    string_copy_plain(finding->call, sizeof finding->call, actions[action].call);
    snprintf(finding->signature, sizeof finding->signature, "mismatch:%s:race", finding->call);
    describe_blame_wait(finding, program);
}

/* Whether a crash comes only after earlier runs, as when a driver keeps a pointer to an object that
 * a program has deleted. */
static bool needs_earlier_runs(Generalizer *generalizer) {
    enum { FIRST_RUNS = 6 };
    const GeneralizeOptions *options = generalizer->options;
    ReplayResult result = {0};
    Job job = {&generalizer->base, .runs = 1, .fresh = true, .is_trial = true};
    if (generalizer->bug.kind != FINDING_CRASH || generalizer->bug.serial)
        return false;
    while (result.runs < FIRST_RUNS && !result.failures && !generalizer->ended)
        generalizer->ended = !options->runner.run(options->runner.context, &job, &result);
    bool needs = !result.failures && !generalizer->ended;
    replay_result_free(&result);
    return needs;
}

static void conclude(Generalizer *generalizer, const Program *program) {
    const Finding *bug = &generalizer->bug;
    Variant *variant = &generalizer->lesson->variant;
    Text text = {0};
    program_copy(&variant->program, program);
    poison_clear_other_notes(&variant->program);
    /* Measuring leaks only gives a race more runs. */
    for (size_t i = 0; i < generalizer->trigger.count && bug->kind == FINDING_MISMATCH; i++)
        generalizer->trigger.steps[i].attributes = attribute_set_without(
            generalizer->trigger.steps[i].attributes, ATTRIBUTE_LEAKS, ATTRIBUTE_LEAKS + 1);
    trigger_tidy(&generalizer->trigger);
    LIST_ADD(variant->triggers, generalizer->trigger);
    LIST_ADD(variant->ways, memory_copy_string(finding_way(bug).text));
    memcpy(variant->site, bug->site, sizeof variant->site);
    variant->check.status = CHECK_OCCURS;
    fit_print_extent(&generalizer->trigger, generalizer->examples.items,
                     generalizer->examples.count, &text);
    workarounds_note_examples(&generalizer->lesson->workarounds, &generalizer->trigger,
                              generalizer->examples.items, generalizer->examples.count);
    string_copy_plain(generalizer->lesson->extent, sizeof generalizer->lesson->extent,
                      text_string(&text));
    text_free(&text);
    for (size_t i = 0; i < generalizer->examples.count; i++) {
        const Example *example = &generalizer->examples.items[i];
        if (example->fails && !fit_covers(&generalizer->trigger, example))
            add_lead(generalizer, &generalizer->programs.items[i]);
        program_free(&generalizer->programs.items[i]);
    }
}

/* Any bridge lets two timelines of one API use an object, and no experiment trades it for another.
 */
static bool is_between_timelines_of_one_api(const Program *program) {
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++)
        if (actions[program->steps[i].action].api != actions[program->steps->action].api)
            return false;
    for (size_t i = 0; i < program->timeline_count && program->step_count; i++)
        count += program->timelines[i].api == actions[program->steps->action].api;
    return count > 1;
}

static unsigned failures_allowed(const Finding *bug) {
    return bug->kind == FINDING_HANG ? HANGS : COSTLY_FAILURES;
}

void generalize(const Program *program, Finding *finding, const GeneralizeOptions *options,
                Lesson *lesson) {
    if (missing_check_is(program, finding)) {
        missing_check_learn(program, finding, options, lesson);
        return;
    }
    Generalizer generalizer = {options, *finding, lesson, .random = {program->salt},
                               .failures_left = failures_allowed(finding)};
    *lesson = (Lesson){0};
    program_copy(&generalizer.base, program);
    for (size_t i = 0; i < program->step_count; i++)
        generalizer.base.steps[i].line = (uint32_t)i + 1;
    spell_out_witnesses(&generalizer);
    bool *needed = memory_zeroed(generalizer.base.step_count, sizeof *needed);
    Action lost = mark_needed(&generalizer, needed);
    start_trigger(&generalizer, needed);
    free(needed);
    /* A context orders itself, and after a misread the object is right: the failure may need a wait
     * there, but has not lost it. */
    bool is_misread = strcmp(finding->cause, MISREAD) == 0;
    bool is_self_ordered = queue_orders_all_accesses(program);
    Trigger waits = generalizer.trigger;
    bool is_of_waits = finding->kind == FINDING_MISMATCH && !finding->serial && !is_misread &&
                       !is_self_ordered && fit_keep_synchronization(&waits);
    bool spans_programs = generalizer.trigger.count > 1 && needs_earlier_runs(&generalizer);
    generalizer.deadline = clock_now() + ATTRIBUTES_SHARE * options->seconds;
    bool is_varied = !is_of_churn(&generalizer) && !is_of_waits;
    if (is_varied)
        gather_examples(&generalizer);
    fit_trigger(&generalizer.trigger, generalizer.examples.items, generalizer.examples.count);
    generalizer.deadline = clock_now() + (1 - ATTRIBUTES_SHARE) * options->seconds;
    generalizer.failures_left = failures_allowed(finding);
    /* Another call may crash in another place for the same reason. */
    *generalizer.bug.site = '\0';
    for (size_t step = generalizer.trigger.count; step-- > 0 && generalizer.lines[0] && is_varied;)
        widen_step(&generalizer, step);
    if (lost != ACTION_COUNT && !is_misread &&
        (actions[lost].verb == VERB_BARRIER || !is_self_ordered))
        blame_wait(program, lost, finding);
    memcpy(generalizer.bug.site, finding->site, sizeof finding->site);
    conclude(&generalizer, program);
    Trigger *learnt = lesson->variant.triggers.items;
    if (is_of_waits)
        *learnt = waits;
    if (spans_programs)
        fit_keep_rarest_part(learnt);
    bool has_any_bridge = !finding->serial && finding->kind != FINDING_LEAK &&
                          is_between_timelines_of_one_api(program);
    if (has_any_bridge)
        fit_forget_bridges(learnt);
    if (is_of_waits || has_any_bridge)
        trigger_tidy(learnt);
    free(generalizer.examples.items);
    free(generalizer.programs.items);
    program_free(&generalizer.base);
}

void lesson_free(Lesson *lesson) {
    variant_free(&lesson->variant);
    json_decref(lesson->calls);
    for (size_t i = 0; i < lesson->leads.count; i++)
        program_free(&lesson->leads.items[i]);
    free(lesson->leads.items);
    *lesson = (Lesson){0};
}
