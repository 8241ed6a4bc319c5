/* A legal program laid out for running: its blocks unrolled into operations, with the witnesses
 * that its check mode adds, and places for what they upload and log. */
#pragma once

#include "program/rules.h"
#include "program/step_calls.h"

typedef struct {
    Step step;      /* for a witness, a check of what the operation before it wrote */
    uint32_t index; /* of the step in the program */
    uint32_t round; /* how often that step has run before */
    bool witness;
    /* Its call passes the objects of so many operations before it too. Those have `with_next`, and
     * make no call. */
    uint16_t joined;
    bool is_concurrent; /* nothing orders it after a conflicting use of another part of an object */
    bool wants_event;   /* a later signal takes this command's event */
    /* The waits, as operations, that order this one after other timelines; NO_STEP for none. */
    uint32_t source_edge, target_edge;
    /* With threads: how many of the plan's operations each other thread must have got past first,
     * and the GL timelines whose next use is on another thread. See threads.h. */
    uint32_t after[MAX_THREADS];
    uint32_t leaves;
    uint32_t consumer; /* of a stall: the operation that would overtake it if a wait were lost */
    const uint8_t *supplied; /* a fill's data in the file of frames, or NULL */
    size_t offset;           /* of a fill's data in the staging area, or of a check in its log */
} Operation;

typedef struct {
    const Program *program; /* borrowed */
    Operation *operations;
    size_t count, capacity;
    size_t staging_size;
    size_t log_sizes[MAX_TIMELINES];
    size_t step_count;    /* operations that are not witnesses */
    size_t checked_count; /* writes that have a witness, and the program's own checks */
    size_t writes_count;
    bool has_stalls;
    unsigned threads; /* that issue a step, as a bit for each */
    RuleSet rules;
} Plan;

/* CHECK_STEP adds witnesses at the program's density; the other modes add none. */
void plan_build(Plan *plan, const Program *program, CheckMode mode);
void plan_free(Plan *plan);

/* The bytes that a fill takes in the staging area: all that it writes, or what it repeats. */
size_t plan_staged_size(const Plan *plan, const Step *fill);

/* Whether a stall's gate goes in the wait list of the next command, and not behind a barrier. */
bool plan_stalls_one_command(const Plan *plan, const Operation *stall);

/* The wait that first puts operation `until` after `after`. Where an acquire or release does that
 * instead: the last wait between them that orders uses of the object, or failing that its last
 * acquire or release there, or NO_STEP. */
uint32_t plan_edge_between(const Plan *plan, uint32_t object, uint32_t after, uint32_t until);

static inline bool plan_is_threaded(const Plan *plan) {
    return plan->threads > 1;
}

static inline const char *plan_call(const Plan *plan, uint32_t operation) {
    return step_main_call(plan->program, &plan->operations[operation].step);
}

static inline uint32_t operation_edge(const Operation *operation, uint32_t object) {
    const Step *step = &operation->step;
    if (step_lists(step, object) || (step_has_target(step) && step->target.object == object))
        return operation->target_edge;
    return step_has_source(step) && step->source.object == object ? operation->source_edge
                                                                  : NO_STEP;
}
