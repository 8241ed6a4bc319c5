#include "triage/provoke.h"

#include "base/memory.h"
#include "generator/stalls.h"
#include "oracle/legality/legality.h"
#include "oracle/race.h"
#include "program/cursor.h"
#include "program/queues.h"
#include "program/validate.h"

enum {
    /* The explanation names the overtaken step, unless two writes swapped; then it is a recent one.
     */
    MAX_TRIES = 8,
    /* In a block of more rounds the stall is shortened, so that a run does not take seconds. */
    FEW_ROUNDS = 8,
    LEAST_MICROSECONDS = 300,
};

static void add_place(StallPlaces *places, const Program *program, uint32_t number) {
    if (!number || number > program->step_count || places->count == COUNT_OF(places->numbers) ||
        !stalls_can_hold(&program->steps[number - 1]))
        return;
    for (size_t i = 0; i < places->count; i++)
        if (places->numbers[i] == number)
            return;
    places->numbers[places->count++] = number;
}

/* A block's next round can overtake too, so there the steps before it count as well. */
static bool can_be_overtaken(const Program *program, size_t index, bool in_block) {
    const Step *step = &program->steps[index];
    size_t first = in_block ? index - MIN(index, RACE_HORIZON) : index + 1;
    for (size_t i = first; i < MIN(program->step_count, index + RACE_HORIZON); i++) {
        const Step *other = &program->steps[i];
        if (action_is_access(other->action) && race_hazards(step, other) &&
            (other->timeline != step->timeline || queue_is_out_of_order(program, step->timeline)))
            return true;
    }
    return false;
}

StallPlaces provoke_places(const Program *program, const Finding *finding) {
    StallPlaces places = {0};
    if (finding) {
        /* Of its two steps, the earlier was overtaken, unless that happened across two rounds. */
        uint32_t later = MAX(finding->step, finding->other_step);
        uint32_t earlier = MIN(finding->step, finding->other_step);
        bool before_wait = later < finding->wait_step;
        add_place(&places, program, earlier || !before_wait ? earlier : later);
        for (uint32_t number = finding->wait_step; number && places.count < MAX_TRIES - 1; number--)
            add_place(&places, program, number - 1);
        add_place(&places, program, later);
    }
    size_t depth = 0;
    for (uint32_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        depth += step->action == ACTION_REPEAT;
        depth -= step->action == ACTION_DONE;
        if (stalls_can_hold(step) && can_be_overtaken(program, i, depth))
            add_place(&places, program, i + 1);
    }
    return places;
}

static uint32_t length_before(const Program *program, size_t index) {
    uint32_t rounds = 0;
    for (Cursor cursor = {.program = program}; cursor_next(&cursor);)
        rounds += cursor.index == index;
    return MAX(PROVOKE_MICROSECONDS * FEW_ROUNDS / MAX(rounds, FEW_ROUNDS), LEAST_MICROSECONDS);
}

uint32_t provoke_stall(const Program *program, uint32_t number, bool adds, Program *stalled) {
    const Step *step = &program->steps[number - 1];
    Step stall = {.action = action_find(actions[step->action].api, VERB_STALL),
                  .timeline = step->timeline,
                  .thread = step->thread,
                  .amount = length_before(program, number - 1)};
    uint32_t index = number - 1;
    index -= index && action_has(step[-1].action, TRAIT_WITH_NEXT);
    for (size_t i = 0; i < number && !adds; i++)
        index -= actions[program->steps[i].action].verb == VERB_STALL;
    program_copy(stalled, program);
    if (!adds)
        stalls_remove(stalled);
    program_insert_step(stalled, index, stall);
    if (stalled->step_count <= MAX_STEPS && validate_program(stalled, NULL) &&
        legality_holds(stalled))
        return index + 1;
    program_free(stalled);
    return 0;
}

bool provoke(Program *program, Finding *finding, AlwaysFails *always_fails, void *context) {
    StallPlaces places = finding->race ? provoke_places(program, finding) : (StallPlaces){0};
    for (size_t i = 0; i < MIN(places.count, MAX_TRIES); i++) {
        Program stalled;
        Finding again = *finding;
        if (!provoke_stall(program, places.numbers[i], false, &stalled))
            continue;
        if (always_fails(context, &stalled, &again)) {
            program_free(program);
            *program = stalled;
            *finding = again;
            return true;
        }
        program_free(&stalled);
    }
    return false;
}

bool provoke_judge(ReplayResult *result, Finding *finding) {
    const ReplayFailure *same = replay_find_failure(result, finding->signature);
    bool always = same && result->failures >= PROVOKE_RUNS;
    if (always)
        *finding = same->finding;
    replay_result_free(result);
    return always;
}
