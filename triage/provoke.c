#include "triage/provoke.h"

#include "generator/stalls.h"
#include "oracle/legality.h"
#include "program/validate.h"

#include <stdlib.h>

enum {
    /* Longer than a loaded machine keeps a thread waiting for the CPU. */
    STALL_MICROSECONDS = 20000,
    /* The explanation names the overtaken step, unless two writes swapped; then it is a recent one.
     */
    MAX_TRIES = 8,
};

/* The program with its one stall before this step, if it can have one there. */
static bool stall_before(const Program *program, uint32_t number, Program *stalled) {
    if (!number || number > program->step_count || !stalls_can_hold(&program->steps[number - 1]))
        return false;
    const Step *step = &program->steps[number - 1];
    Step stall = {.action = action_find(actions[step->action].api, VERB_STALL),
                  .timeline = step->timeline,
                  .thread = step->thread,
                  .amount = STALL_MICROSECONDS};
    size_t index = number - 1;
    index -= index && action_has(step[-1].action, TRAIT_WITH_NEXT);
    for (size_t i = 0; i < number; i++)
        index -= actions[program->steps[i].action].verb == VERB_STALL;
    program_copy(stalled, program);
    stalls_remove(stalled);
    program_insert_step(stalled, index, stall);
    if (validate_program(stalled, NULL) && legality_holds(stalled))
        return true;
    program_free(stalled);
    return false;
}

bool provoke(Program *program, Finding *finding, AlwaysFails *always_fails, void *context) {
    int tries = 0;
    for (uint32_t i = 0; finding->race && i < 2 + finding->wait_step && tries < MAX_TRIES; i++) {
        uint32_t number = i == 0   ? finding->other_step
                          : i == 1 ? finding->step
                                   : finding->wait_step + 1 - i;
        Program stalled;
        Finding again = *finding;
        if ((i > 1 && (number == finding->other_step || number == finding->step)) ||
            !stall_before(program, number, &stalled))
            continue;
        tries++;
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
    free(result->kinds);
    return always;
}
