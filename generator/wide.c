#include "generator/wide.h"

#include "base/memory.h"
#include "base/random.h"
#include "generator/edit/join.h"
#include "generator/repair/repair.h"
#include "oracle/legality/legality.h"
#include "oracle/plan.h"
#include "program/breach.h"
#include "program/validate.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    Plan plan; /* with no witnesses, and so its steps in the order that they run */
    Joined joined;
    size_t next;
    bool is_in;
} Chain;

bool wide_can_take(const Program *chain) {
    for (size_t i = 0; i < chain->step_count; i++)
        if (chain->steps[i].thread)
            return false;
    return !chain->stream_count && !chain->measures_leaks && chain->check != CHECK_SYNC &&
           !program_has_breach(chain);
}

/* Leaves the program as it was, unless the chain's declarations suit it. */
static bool declare_chain(Program *program, Chain *chain, const Capabilities *capabilities) {
    Program before = *program;
    if (join_declarations(program, chain->plan.program, &chain->joined) &&
        validate_program(program, NULL) && capabilities_suffice(capabilities, program, NULL, NULL))
        return true;
    program->timeline_count = before.timeline_count;
    program->object_count = before.object_count;
    program->view_count = before.view_count;
    program->sync_count = before.sync_count;
    return false;
}

/* A fill's data depends on its seed and its round, and an unrolled step has only the seed. */
static Step unroll(const Chain *chain, const Operation *operation, size_t index) {
    Step step = join_step(&chain->joined, operation->step);
    if (actions[step.action].verb == VERB_FILL && !step.literal_size && (index || operation->round))
        step.amount = (uint32_t)random_mix(random_mix(step.amount, index), operation->round);
    return step;
}

/* The order of a context's steps within its turn. GL's side of an acquire queues behind that of any
 * earlier release, and a blocking call lets the next context in, so each would cost a switch. */
typedef enum { STAGE_ENTER, STAGE_WORK, STAGE_LEAVE, STAGE_BLOCK, STAGE_COUNT } TurnStage;

enum { TURN_COUNT = API_COUNT * MAX_TIMELINES };

static TurnStage stage_of(Action action) {
    Verb verb = actions[action].verb;
    if (action_keeps_host_waiting(action))
        return STAGE_BLOCK;
    if (verb == VERB_ACQUIRE || verb == VERB_WAIT)
        return STAGE_ENTER;
    return verb == VERB_RELEASE || verb == VERB_SIGNAL || verb == VERB_FLUSH ? STAGE_LEAVE
                                                                             : STAGE_WORK;
}

/* How far off a chain's next step is, in stages from the start of `turn`; UINT_MAX if it has none.
 */
static unsigned distance_of(const Chain *chain, unsigned turn) {
    if (!chain->is_in || chain->next == chain->plan.count)
        return UINT_MAX;
    const Step *step = &chain->plan.operations[chain->next].step;
    const Timeline *timeline = &chain->plan.program->timelines[step->timeline];
    unsigned own = timeline->api * MAX_TIMELINES + timeline->context;
    return (own + TURN_COUNT - turn) % TURN_COUNT * STAGE_COUNT + stage_of(step->action);
}

/* Adds a chain's steps for as long as they are at this distance. From a stall to its consumer it
 * goes on regardless, since another chain's wait would sit the stall out. */
static void advance(Wide *wide, Chain *chain, size_t index, unsigned turn, unsigned distance) {
    for (size_t unbroken_until = 0;
         chain->next < unbroken_until || distance_of(chain, turn) == distance; chain->next++) {
        const Operation *operation = &chain->plan.operations[chain->next];
        bool is_stall = actions[operation->step.action].verb == VERB_STALL;
        if (is_stall && index)
            continue;
        if (is_stall && operation->consumer != NO_STEP)
            unbroken_until = MAX(unbroken_until, operation->consumer + 1);
        wide->chain[wide->program.step_count] = (uint8_t)index;
        program_insert_step(&wide->program, wide->program.step_count,
                            unroll(chain, operation, index));
    }
}

/* The contexts take turns, and each keeps its turn while any chain's next step is there. */
static void take_turns(Wide *wide, Chain *chains, size_t count) {
    for (unsigned turn = 0;;) {
        unsigned nearest = UINT_MAX;
        for (size_t i = 0; i < count; i++)
            nearest = MIN(nearest, distance_of(&chains[i], turn));
        if (nearest == UINT_MAX)
            return;
        for (size_t i = 0; i < count; i++)
            advance(wide, &chains[i], i, turn, nearest);
        turn = (turn + nearest / STAGE_COUNT) % TURN_COUNT;
    }
}

static void interleave(Wide *wide, Chain *chains, size_t count, const Capabilities *capabilities) {
    const Program *first = chains->plan.program;
    Program *program = &wide->program;
    program_init(program);
    program->check = first->check;
    program->witnesses = first->witnesses;
    program->profile = first->profile;
    program->compatibility = first->compatibility;
    program->has_salt = first->has_salt;
    program->salt = first->salt;
    wide->width = 0;
    for (Chain *chain = chains; chain < chains + count; chain++) {
        chain->is_in = chain->is_in && declare_chain(program, chain, capabilities);
        chain->next = 0;
        wide->width += chain->is_in;
        program->excuses_misreads |= chain->is_in && chain->plan.program->excuses_misreads;
    }
    take_turns(wide, chains, count);
    repair_rename_syncs(program);
}

/* False if the program is sound. Otherwise it takes out the chain of the step that the checker
 * refuses, or else the last. */
static bool drop_a_chain(const Wide *wide, Chain *chains, size_t count,
                         const Capabilities *capabilities) {
    Violation violation;
    size_t culprit = 0;
    if (validate_program(&wide->program, NULL)) {
        if (!legality_check(&wide->program, &violation, NULL))
            culprit = wide->chain[violation.step];
        else if (capabilities_suffice(capabilities, &wide->program, NULL, NULL))
            return false;
    }
    while (!culprit && --count)
        culprit = chains[count].is_in ? count : 0;
    chains[culprit].is_in = false;
    return true;
}

bool wide_merge(const Program *chains, size_t count, const Capabilities *capabilities, Wide *wide) {
    Chain *all = memory_zeroed(count, sizeof *all);
    uint64_t steps = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t more = validate_cost(&chains[i]).steps;
        all[i].is_in = wide_can_take(&chains[i]) && chains[i].profile == chains->profile &&
                       steps + more <= MAX_WIDE_STEPS;
        if (all[i].is_in) {
            plan_build(&all[i].plan, &chains[i], CHECK_END);
            steps += more;
        }
    }
    *wide = (Wide){.chain = memory_uninitialized(steps)};
    bool is_sound = false;
    while (count && all->is_in && !is_sound) {
        program_free(&wide->program);
        interleave(wide, all, count, capabilities);
        is_sound = all->is_in && !drop_a_chain(wide, all, count, capabilities);
    }
    for (size_t i = 0; i < count; i++)
        plan_free(&all[i].plan);
    free(all);
    if (is_sound && wide->width > 1)
        return true;
    wide_free(wide);
    return false;
}

void wide_free(Wide *wide) {
    program_free(&wide->program);
    free(wide->chain);
    wide->chain = NULL;
    wide->width = 0;
}
