#include "triage/trigger/missing_check.h"

#include "base/clock.h"
#include "base/memory.h"
#include "generator/vary.h"
#include "program/breach.h"
#include <stdlib.h>
#include <string.h>

/* Whether a wrong range is noticed may depend on the rest of it, and on the object's shape and
 * size, so an entry gets several runs. */
enum { TRIES = 96, RUNS = 16 };

typedef struct {
    const GeneralizeOptions *options;
    const Program *program;
    const Finding *bug;
    size_t index;        /* of the step with the invalid call */
    AttributeSet needed; /* besides that call, whichever operand is the wrong one */
    Random random;
    double deadline;
    bool view_is_wrong; /* the operand whose range is wrong is a view */
} Search;

static size_t find_breach(const Program *program) {
    size_t index = 0;
    while (index < program->step_count && !step_breach(program, &program->steps[index]))
        index++;
    return index;
}

bool missing_check_is(const Program *program, const Finding *finding) {
    size_t index = find_breach(program);
    /* A program that could not be minimized may have one that plays no part. */
    bool is_at_fault = finding->step == index + 1 || program->step_count <= MAX_TRIGGER_STEPS;
    return index < program->step_count &&
           ((finding->kind == FINDING_CRASH && is_at_fault) ||
            (finding->kind == FINDING_ERROR && strchr(finding->cause, ' ')));
}

static AttributeSet attributes_of_step(const Program *program, size_t index) {
    Plan plan;
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    size_t row = 0;
    while (plan.operations[row].witness || plan.operations[row].index != index)
        row++;
    AttributeSet attributes = rows[row].attributes;
    free(rows);
    plan_free(&plan);
    return attributes;
}

/* What minimizing could not remove. The geometry follows from the call and the condition. */
static AttributeSet needed_by(const Program *program, size_t index) {
    AttributeSet set = attributes_unusual(attributes_of_step(program, index));
    set = attribute_set_without(set, ATTRIBUTE_SHAPES, ATTRIBUTE_MIPMAPPED);
    set = attribute_set_without(set, ATTRIBUTE_UPPER_LEVEL, ATTRIBUTE_CHURN);
    return attribute_set_without(set, ATTRIBUTE_FROM_VIEW, ATTRIBUTE_REINTERPRETED);
}

static AttributeSet views_in(AttributeSet set) {
    return attribute_set_only(set, ATTRIBUTE_VIEW_KINDS, ATTRIBUTE_FROM_VIEW);
}

/* A view stays with the operand that is wrong, or with the other. */
static AttributeSet wanted_for(const Search *search, Breach breach) {
    AttributeSet set = attribute_set_with(search->needed, ATTRIBUTE_BREACH_KINDS + breach - 1U);
    bool is_of_view =
        breaches[breach].class <= BREACH_OF_OFFSET && !attribute_set_is_empty(views_in(set));
    bool is_to_view = breaches[breach].of_target == search->view_is_wrong;
    return is_of_view ? attribute_set_with(set, ATTRIBUTE_FROM_VIEW + is_to_view) : set;
}

/* A driver that accepts an invalid call may say so, or may crash of it. */
static bool is_accepted(const Finding *finding) {
    return finding_is_accepted_breach(finding) || finding->kind == FINDING_CRASH;
}

static bool is_the_bug(void *context, const Finding *finding) {
    const Finding *bug = ((const Search *)context)->bug;
    return is_accepted(bug)
               ? is_accepted(finding)
               : finding->kind == FINDING_ERROR &&
                     !strncmp(finding->cause, bug->cause, strcspn(bug->cause, " ") + 1);
}

static bool fails(Search *search, const Program *program, bool in_any_way) {
    const JobRunner *runner = &search->options->runner;
    ReplayResult result = {0};
    Job job = {program, .runs = 1, .counts = in_any_way ? NULL : is_the_bug, .context = search};
    if (!runner->run(runner->context, &job, &result))
        search->deadline = 0;
    bool has_failed = result.failures;
    replay_result_free(&result);
    return has_failed;
}

/* The same step must pass with no invalid call, or its failure is another bug's. */
static bool fails_for_breach(Search *search, Program *program, size_t index) {
    Breach breach = program->steps[index].breach;
    program->check = CHECK_SYNC;
    program->steps[index].breach = BREACH_NONE;
    bool is_sound = !fails(search, program, true);
    program->steps[index].breach = breach;
    return is_sound && fails(search, program, false);
}

static bool make_entry(Search *search, const Step *like, bool is_resized, Program *varied) {
    const Capabilities *capabilities = search->options->capabilities;
    Program resized;
    if (is_resized && !vary_geometry(search->program, capabilities, &search->random, &resized))
        return false;
    const Program *start = is_resized ? &resized : search->program;
    size_t index = find_breach(start);
    bool is_made = index < start->step_count &&
                   vary_call(start, index, like, capabilities, &search->random, varied);
    if (is_resized)
        program_free(&resized);
    return is_made;
}

/* Adds the action to one of the two sets, unless no program can be made for it. */
static void try_entry(Search *search, Step like, ActionSet *unchecked, ActionSet *checked) {
    int runs = 0;
    bool has_failed = false;
    for (int try = 0; try < TRIES && runs < RUNS && !has_failed && clock_now() < search->deadline;
         try++) {
        Program varied;
        if (!make_entry(search, &like, try % 4, &varied))
            continue;
        size_t index = find_breach(&varied);
        if (index < varied.step_count &&
            attribute_set_covers(attributes_of_step(&varied, index),
                                 wanted_for(search, like.breach)) &&
            !triggers_gained(search->options->avoided, search->program, &varied)) {
            runs++;
            has_failed = fails_for_breach(search, &varied, index);
        }
        program_free(&varied);
    }
    if (runs)
        action_set_add(has_failed ? unchecked : checked, like.action);
}

/* A layer is checked apart from a row or a column. */
static int condition_of(Breach breach) {
    return 2 * (int)breaches[breach].class + (breaches[breach].axis == AXIS_LAYER);
}

static void add_trigger(Search *search, Breach breach, Variant *variant) {
    const Step *own = &search->program->steps[search->index];
    Trigger trigger = {1, {{wanted_for(search, breach)}}};
    ActionSet *unchecked = &trigger.steps->actions;
    ActionSet checked = {0};
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        Action action = (Action)row;
        if (action == own->action && breach == own->breach)
            action_set_add(unchecked, action);
        else if (action_is_access(action) && action_is_access(own->action) &&
                 actions[action].api == actions[own->action].api)
            try_entry(search, (Step){action, .breach = breach}, unchecked, &checked);
    }
    if (action_set_is_empty(unchecked))
        return;
    term_add_same_calls(trigger.steps, &checked);
    trigger_tidy(&trigger);
    LIST_ADD(variant->triggers, trigger);
}

void missing_check_learn(const Program *program, const Finding *finding,
                         const GeneralizeOptions *options, Lesson *lesson) {
    size_t index = find_breach(program);
    Search search = {options,
                     program,
                     finding,
                     index,
                     needed_by(program, index),
                     {program->salt},
                     clock_now() + options->seconds};
    Breach own = program->steps[index].breach;
    Variant *variant = &lesson->variant;
    search.view_is_wrong = attribute_set_has(attributes_of_step(program, index),
                                             ATTRIBUTE_FROM_VIEW + breaches[own].of_target);
    *lesson = (Lesson){0};
    add_trigger(&search, own, variant);
    for (int other = BREACH_NONE + 1; other < BREACH_COUNT; other++)
        if (other != own && breaches[own].class <= BREACH_OF_OFFSET &&
            condition_of((Breach)other) == condition_of(own))
            add_trigger(&search, (Breach)other, variant);
    program_copy(&variant->program, program);
    program_clear_notes(&variant->program);
    variant->check.status = CHECK_OCCURS;
    if (is_accepted(finding)) {
        LIST_ADD(variant->ways, memory_copy_string("error:no-error-for-*"));
        LIST_ADD(variant->ways, memory_copy_string("crash:signal"));
    } else {
        LIST_ADD(variant->ways, string_format("error:%.*s-for-*", (int)strcspn(finding->cause, " "),
                                              finding->cause));
    }
}

static Breach breach_of(const Trigger *trigger) {
    for (int breach = BREACH_NONE + 1; breach < BREACH_COUNT; breach++)
        if (attribute_set_has(trigger->steps->attributes, ATTRIBUTE_BREACH_KINDS + breach - 1U))
            return (Breach)breach;
    return BREACH_NONE;
}

bool missing_check_is_same(const Trigger *a, const Trigger *b) {
    Breach first = breach_of(a);
    Breach second = breach_of(b);
    return first && second &&
           (breaches[first].class <= BREACH_OF_OFFSET ? condition_of(first) == condition_of(second)
                                                      : first == second) &&
           attribute_set_equal(views_in(a->steps->attributes), views_in(b->steps->attributes));
}
