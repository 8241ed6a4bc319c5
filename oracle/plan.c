#include "oracle/plan.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/status.h"
#include "oracle/legality/checker.h"
#include "oracle/race.h"
#include "oracle/threads.h"
#include "program/breach.h"
#include "program/churn.h"
#include "program/cursor.h"
#include "program/frames.h"
#include "program/overrun.h"
#include "program/queues.h"
#include "program/setup.h"
#include "program/surface.h"

#include <stdlib.h>

enum {
    /* Margins catch a write that runs a vector or a texel too far; the final comparison catches
     * the rest, though with less to say about who did it. */
    BUFFER_MARGIN = 64,
    IMAGE_MARGIN = 2,
    SPARSE_ONE_IN = 4,
    SLOT_ALIGNMENT = MAX_TEXEL_SIZE,
};

typedef struct {
    Plan *plan;
    Checker *checker;
    uint32_t last_command[MAX_TIMELINES];
    size_t witness_bytes, supplied_bytes;
    bool is_divided[MAX_OBJECTS]; /* timelines use disjoint parts of it at once */
    bool lends_staging;           /* a breach offers staged data as a new object's storage */
} Planner;

static size_t take_slot(size_t *used, size_t size) {
    size_t offset = *used;
    *used += (size + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
    return offset;
}

size_t plan_staged_size(const Plan *plan, const Step *fill) {
    return action_has(fill->action, TRAIT_UNIFORM) ? step_unit_size(plan->program, fill)
                                                   : region_size(plan->program, fill->target);
}

/* Appends the operation if the checker allows it. */
static bool append(Planner *planner, Operation operation) {
    Plan *plan = planner->plan;
    const Step *step = &operation.step;
    Violation violation;
    if (!checker_step(planner->checker, step, (uint32_t)plan->count, &violation))
        return false;
    operation.source_edge = checker_edge(planner->checker, false);
    operation.target_edge = checker_edge(planner->checker, true);
    operation.is_concurrent = checker_is_concurrent(planner->checker, false) ||
                              checker_is_concurrent(planner->checker, true);
    operation.consumer = NO_STEP;
    operation.wants_event = step->churn == CHURN_CALLBACK || step->churn == CHURN_CALLBACK_EVENT;
    Verb verb = actions[step->action].verb;
    if (verb == VERB_CHECK)
        operation.offset =
            take_slot(&plan->log_sizes[step->timeline], region_size(plan->program, step->source));
    if (verb == VERB_FILL)
        operation.offset = take_slot(&plan->staging_size, plan_staged_size(plan, step));
    if (plan->program->frame_file && frame_fill_is_whole(plan->program, step)) {
        operation.supplied = plan->program->frame_file + planner->supplied_bytes;
        planner->supplied_bytes += region_size(plan->program, step->target);
    }
    if (!action_has(step->action, TRAIT_NO_COMMAND))
        planner->last_command[step->timeline] = (uint32_t)plan->count;
    else if (verb == VERB_SIGNAL && plan->operations)
        plan->operations[planner->last_command[step->timeline]].wants_event = true;
    plan->threads |= 1U << step->thread;
    plan->step_count += !operation.witness;
    plan->checked_count += verb == VERB_CHECK;
    plan->writes_count += action_writes(step->action);
    planner->lends_staging |= verb == VERB_FILL && step->breach == BREACH_POINTER;
    plan->has_stalls |= verb == VERB_STALL;
    RESERVE(plan->operations, plan->capacity, plan->count + 1);
    plan->operations[plan->count++] = operation;
    return true;
}

static void widen(uint32_t *start, uint32_t *length, uint32_t margin, uint32_t limit) {
    uint32_t end = MIN(*start + *length + margin, limit);
    *start -= MIN(*start, margin);
    *length = end - *start;
}

/* One layer, so that it cannot share a mistake in their pitch, which shows most in the last. */
static Region witnessed_region(const Planner *planner, Region target) {
    const Program *program = planner->plan->program;
    const View *view = region_view(program, target);
    bool is_divided = planner->is_divided[target.object];
    /* Through the object, so that a view which points at the wrong bytes cannot pass. */
    Region region = region_in_object(program, target);
    region.layer += region.more_layers;
    region.more_layers = 0;
    if (is_divided && view && view->kind == VIEW_SUB_BUFFER) {
        region.x -= view->of.x;
        region.view = target.view;
    }
    Region all = region_all(program, region);
    uint32_t margin = is_divided                                            ? 0
                      : program->objects[region.object].kind == KIND_BUFFER ? BUFFER_MARGIN
                                                                            : IMAGE_MARGIN;
    widen(&region.x, &region.width, margin, all.width);
    widen(&region.y, &region.height, margin, all.height);
    return region;
}

static void add_witness(Planner *planner, Operation witnessed) {
    const Program *program = planner->plan->program;
    Region region = witnessed_region(planner, witnessed.step.target);
    const Object *object = &program->objects[region.object];
    size_t size = region_size(program, region);
    if (planner->witness_bytes + size > MAX_WITNESS_BYTES)
        return;
    Operation witness = {
        .step = {.action = action_find_check(actions[witnessed.step.action].api, object->kind),
                 .timeline = witnessed.step.timeline,
                 .thread = witnessed.step.thread,
                 .source = region,
                 .trails = queue_is_out_of_order(program, witnessed.step.timeline),
                 .line = witnessed.step.line},
        .index = witnessed.index,
        .round = witnessed.round,
        .witness = true,
    };
    if (witness.step.trails)
        planner->plan->operations[planner->plan->count - 1].wants_event = true;
    if (append(planner, witness))
        planner->witness_bytes += size;
}

/* A witness that read more than its write could race with the use of another part. */
static void find_divided_objects(const Program *program, bool *is_divided) {
    Checker *checker = checker_new(program);
    Cursor cursor = {.program = program};
    Violation violation;
    for (const Step *step;
         (step = cursor_next(&cursor)) && checker_step(checker, step, cursor.index, &violation);) {
        is_divided[step->source.object] |= checker_is_concurrent(checker, false);
        is_divided[step->target.object] |= checker_is_concurrent(checker, true);
    }
    checker_free(checker);
}

/* Marks each executed step whose target is next touched by a release or by another timeline. The
 * caller frees the marks. */
static bool *find_steps_before_handoffs(const Program *program) {
    struct {
        size_t position;
        uint8_t timeline;
    } *last_write = memory_zeroed(program->object_count, sizeof *last_write);
    size_t capacity = 0;
    bool *marks = memory_reserve(NULL, &capacity, 1, sizeof *marks);
    Cursor cursor = {.program = program};
    size_t position = 0;
    for (const Step *step; (step = cursor_next(&cursor));) {
        RESERVE(marks, capacity, ++position + 1);
        marks[position] = false;
        for (uint32_t i = 0; step_can_hand_over(step) && i < program->object_count; i++)
            if (step_hands_over(program, step, i))
                marks[last_write[i].position] = true;
        for (int target = 0; target < 2; target++) {
            if (!(target ? step_has_target(step) : step_has_source(step)))
                continue;
            uint32_t object = target ? step->target.object : step->source.object;
            if (last_write[object].timeline != step->timeline)
                marks[last_write[object].position] = true;
            last_write[object].position = target && action_writes(step->action) ? position : 0;
            last_write[object].timeline = step->timeline;
        }
    }
    free(last_write);
    return marks;
}

static bool wants_witness(const Program *program, const Operation *operation, bool before_handoff) {
    if (!action_writes(operation->step.action) || operation->step.timeline == HOST_TIMELINE ||
        action_has(operation->step.action, TRAIT_WITH_NEXT))
        return false;
    if (setup_forbids_reading(program, operation->step.target.object,
                              actions[operation->step.action].api))
        return false;
    if (program->witnesses == WITNESS_DENSE)
        return true;
    return !before_handoff && (program->witnesses == WITNESS_NORMAL ||
                               random_mix(operation->index, operation->round) % SPARSE_ONE_IN == 0);
}

/* The consumer of the first access that has one, of the stall's timeline and at most `tries` steps
 * from `first`. */
static uint32_t consumer_near(const Plan *plan, size_t stall, size_t first, size_t tries) {
    const Step *steps[RACE_HORIZON];
    uint32_t times[RACE_HORIZON];
    size_t count = 0;
    /* Stalls and witnesses are not counted, as the generator counts none, but the search ends. */
    size_t end = MIN(plan->count, first + (size_t)4 * RACE_HORIZON);
    for (size_t i = first; i < end && count < RACE_HORIZON; i++) {
        const Operation *operation = &plan->operations[i];
        if (operation->witness || actions[operation->step.action].verb == VERB_STALL)
            continue;
        times[count] = (uint32_t)i;
        steps[count++] = &operation->step;
    }
    for (size_t i = 0; i < MIN(count, tries); i++) {
        if (steps[i]->timeline != plan->operations[stall].step.timeline)
            continue;
        Race race = race_find(plan->program, steps + i, count - i);
        if (race.hazards)
            return times[i + race.consumer];
    }
    return NO_STEP;
}

/* Behind a deep run, the consumer is near the run's end. */
static uint32_t find_consumer(const Plan *plan, size_t stall) {
    const Operation *operations = plan->operations;
    uint32_t consumer = consumer_near(plan, stall, stall + 1, RACE_HORIZON);
    size_t end = stall + 1;
    while (consumer == NO_STEP && end < plan->count &&
           operations[end].step.timeline == operations[stall].step.timeline &&
           actions[operations[end].step.action].verb != VERB_STALL)
        end++;
    for (size_t tries = 0; consumer == NO_STEP && --end > stall && tries < (size_t)4 * RACE_HORIZON;
         tries++)
        consumer = consumer_near(plan, stall, end, 1);
    return consumer;
}

/* With threads, another may be waiting for just the earlier step's call. */
static void join_calls(Plan *plan) {
    for (size_t i = 0; i < plan->count; i++) {
        Operation *operation = &plan->operations[i];
        operation->step.with_next = operation->step.with_next && !operation->witness &&
                                    !plan_is_threaded(plan) &&
                                    program_can_join_next(plan->program, operation->index);
        if (operation->step.with_next)
            operation[1].joined = operation->joined + 1;
    }
}

void plan_build(Plan *plan, const Program *program, CheckMode mode) {
    *plan = (Plan){.program = program};
    Planner planner = {.plan = plan, .checker = checker_new(program)};
    bool *before_handoff = mode == CHECK_STEP ? find_steps_before_handoffs(program) : NULL;
    Cursor cursor = {.program = program};
    if (mode == CHECK_STEP)
        find_divided_objects(program, planner.is_divided);
    for (const Step *step; (step = cursor_next(&cursor));) {
        Operation operation = {.step = *step, .index = cursor.index, .round = cursor.round};
        operation.step.breach = step_breach(program, step);
        operation.step.churn = step_churn(program, step);
        if (!append(&planner, operation))
            fatal("step %u of a program that was about to run is not legal", cursor.index + 1);
        if (before_handoff && wants_witness(program, &operation, before_handoff[plan->step_count]))
            add_witness(&planner, operation);
    }
    for (size_t i = 0; plan->has_stalls && i < plan->count; i++)
        if (actions[plan->operations[i].step.action].verb == VERB_STALL)
            plan->operations[i].consumer = find_consumer(plan, i);
    join_calls(plan);
    if (plan_is_threaded(plan))
        threads_order(plan);
    /* That object may be padded itself. */
    if (planner.lends_staging)
        plan->staging_size += 2 * (size_t)OVERRUN_PADDING;
    plan->rules = checker_rules(planner.checker);
    checker_free(planner.checker);
    free(before_handoff);
}

void plan_free(Plan *plan) {
    free(plan->operations);
    *plan = (Plan){0};
}

/* On an out-of-order queue a barrier would also hold back the commands that are to overtake. Only
 * an access can take the gate: a marker or a barrier that gained a list would cover less. */
bool plan_stalls_one_command(const Plan *plan, const Operation *stall) {
    const Operation *next = stall + 1;
    return queue_is_out_of_order(plan->program, stall->step.timeline) &&
           next < plan->operations + plan->count && next->step.timeline == stall->step.timeline &&
           action_is_access(next->step.action);
}

static uint32_t find_ordering_wait(const Plan *plan, uint32_t object, uint32_t after,
                                   uint32_t until) {
    uint8_t earlier = plan->operations[after].step.timeline;
    uint8_t later = plan->operations[until].step.timeline;
    Checker *checker = checker_new(plan->program);
    uint32_t commands = 0;
    uint32_t wait = NO_STEP;
    for (uint32_t i = 0;
         i < until && wait == NO_STEP && !queue_keeps_order(plan->program, earlier, later) &&
         earlier != HOST_TIMELINE;
         i++) {
        Violation violation;
        checker_step(checker, &plan->operations[i].step, i, &violation);
        if (i == after)
            commands = checker_commands(checker, earlier);
        else if (i > after && checker_commands_before(checker, earlier, later, object) >= commands)
            wait = i;
    }
    checker_free(checker);
    return wait;
}

uint32_t plan_edge_between(const Plan *plan, uint32_t object, uint32_t after, uint32_t until) {
    uint32_t direct = find_ordering_wait(plan, object, after, until);
    if (direct != NO_STEP)
        return direct;
    uint32_t transfer = NO_STEP;
    for (uint32_t i = until; i > after; i--) {
        const Operation *operation = &plan->operations[i];
        uint32_t wait = operation_edge(operation, object);
        if (wait != NO_STEP && wait > after)
            return wait;
        if (transfer == NO_STEP && action_transfers_ownership(operation->step.action) &&
            step_hands_over(plan->program, &operation->step, object))
            transfer = i;
    }
    return transfer;
}
