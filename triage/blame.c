#include "triage/blame.h"

#include "base/memory.h"
#include "finding/dedup.h"
#include "finding/describe.h"
#include "finding/suspects.h"
#include "oracle/legality/legality.h"
#include "program/validate.h"
#include "triage/provoke.h"

#include <stdio.h>
#include <string.h>

enum {
    /* A program that has failed this often in a row, and then passes as often, has been cured. */
    RUNS = 4,
    MAX_STALL_PLACES = 4,
    /* Nineteen times in twenty, enough for a call that goes wrong once in twenty. */
    SERIAL_RUNS = 60,
    MAX_CALLS = 32,
};

typedef struct {
    Fails *fails;
    void *context;
    const char *calls[MAX_CALLS]; /* of the waits on trial */
    size_t call_count;
} Blame;

typedef uint32_t CallSet;

static bool fails_serially(const Blame *blame, const Program *program, Finding *finding) {
    Program serial = *program;
    Finding again;
    serial.check = CHECK_SYNC;
    if (!blame->fails(blame->context, &serial, SERIAL_RUNS, &again))
        return false;
    /* This is then the run that would have taken its place in the worker. */
    bool replaces =
        finding->awaits_sync && again.kind == FINDING_MISMATCH && strcmp(again.cause, MISREAD) != 0;
    if (!replaces && !finding_could_be(finding, &again))
        return false;
    again.lane = finding->lane;
    *finding = again;
    return true;
}

static bool always_fails(const Blame *blame, const Program *program) {
    Finding again;
    for (int run = 0; run < RUNS; run++)
        if (!blame->fails(blame->context, program, 1, &again))
            return false;
    return true;
}

/* The caller frees `reliable` if there is one. */
static bool make_reliable(const Blame *blame, const Program *program, const Finding *finding,
                          Program *reliable) {
    StallPlaces places = provoke_places(program, finding);
    for (size_t i = 0; i < MIN(places.count, MAX_STALL_PLACES); i++) {
        if (!provoke_stall(program, places.numbers[i], false, reliable))
            continue;
        if (always_fails(blame, reliable))
            return true;
        program_free(reliable);
    }
    if (!always_fails(blame, program))
        return false;
    program_copy(reliable, program);
    return true;
}

/* Lists the program's waiting calls that the finding suspects, or else those that it does not. */
static void list_calls(Blame *blame, const Program *program, const Finding *finding,
                       bool suspected) {
    blame->call_count = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        const char *call = actions[program->steps[i].action].call;
        size_t known = 0;
        while (known < blame->call_count && strcmp(blame->calls[known], call) != 0)
            known++;
        if (known == blame->call_count && known < MAX_CALLS &&
            action_waits(program->steps[i].action) &&
            suspects_have_wait(finding->facts, call) == suspected)
            blame->calls[blame->call_count++] = call;
    }
}

static bool has_wait(const Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        if (action_waits(program->steps[i].action))
            return true;
    return false;
}

/* In a block, the signal may be that of the round before. */
static uint8_t find_signaller(const Program *program, size_t wait) {
    const Step *waiting = &program->steps[wait];
    for (size_t back = 1; back < program->step_count && actions[waiting->action].sync; back++) {
        const Step *step =
            &program->steps[(wait + program->step_count - back) % program->step_count];
        if (actions[step->action].verb == VERB_SIGNAL && step->sync == waiting->sync)
            return step->timeline;
    }
    return waiting->timeline;
}

/* Has the host wait for the same work first, by another call. */
static void back_up(Program *program, size_t index) {
    Step step = {.timeline = find_signaller(program, index),
                 .thread = program->steps[index].thread};
    Api api = program->timelines[step.timeline].api;
    if (actions[program->steps[index].action].verb != VERB_FINISH) {
        step.action = action_find(api, VERB_FINISH);
        program_insert_step(program, index, step);
        return;
    }
    if (program->sync_count == MAX_SYNCS)
        return;
    char name[MAX_NAME_SIZE];
    snprintf(name, sizeof name, "backup_of_%zu", index + 1);
    step.action = action_find_host_wait(api);
    step.sync = program_add_sync(program, name, actions[step.action].sync);
    program_insert_step(program, index, step);
    step.action = action_find(api, VERB_SIGNAL);
    program_insert_step(program, index, step);
}

/* Whether it is seen to fail when nothing depends on these calls any more. */
static bool fails_despite(const Blame *blame, const Program *program, CallSet calls) {
    Program backed;
    Finding again;
    program_copy(&backed, program);
    for (size_t i = program->step_count; i-- > 0;)
        for (size_t j = 0; j < blame->call_count; j++)
            if (calls >> j & 1U && action_waits(program->steps[i].action) &&
                strcmp(actions[program->steps[i].action].call, blame->calls[j]) == 0)
                back_up(&backed, i);
    bool fails = backed.step_count <= MAX_STEPS && validate_program(&backed, NULL) &&
                 legality_holds(&backed) && blame->fails(blame->context, &backed, RUNS, &again);
    program_free(&backed);
    return fails;
}

/* A wait is innocent if the program fails with it backed up. Backing up an innocent one can cure it
 * too, as the host then sits the stall out; so of several, one is proved by backing up the rest. */
static CallSet find_guilty(const Blame *blame, const Program *program) {
    CallSet left = 0;
    for (size_t i = 0; i < blame->call_count; i++)
        left |= (CallSet)!fails_despite(blame, program, 1U << i) << i;
    for (size_t i = 0; i < blame->call_count && __builtin_popcount(left) > 1; i++)
        if (left >> i & 1U && fails_despite(blame, program, left & ~(1U << i)))
            return 1U << i;
    return left;
}

/* The last such wait before the later of the finding's steps, or else the first after it. */
static uint32_t find_wait(const Program *program, const Finding *finding, const char *call) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < program->step_count; i++)
        if (action_waits(program->steps[i].action) &&
            strcmp(actions[program->steps[i].action].call, call) == 0 &&
            (!found || i < MAX(finding->step, finding->other_step)))
            found = i + 1;
    return found;
}

static void blame_call(Finding *finding, const Program *program, const char *call) {
    if (finding->race && strcmp(finding->call, call) == 0)
        return;
    finding->race = true;
    finding->wait_step = find_wait(program, finding, call);
    string_copy_plain(finding->call, sizeof finding->call, call);
    snprintf(finding->signature, sizeof finding->signature, "mismatch:%s:race", call);
    describe_blame_wait(finding, program);
}

void blame_carry_over(const Finding *settled, const Program *program, Finding *finding) {
    if (!settled->race || finding->serial || !finding_is_certain(settled) ||
        !find_wait(program, finding, settled->call))
        return;
    blame_call(finding, program, settled->call);
    suspects_clear(finding);
}

void blame_settle(const Program *program, Finding *finding, Fails *fails, void *context) {
    Blame blame = {fails, context};
    Program reliable;
    if (fails_serially(&blame, program, finding))
        return;
    if (!has_wait(program) || !make_reliable(&blame, program, finding, &reliable))
        return;
    list_calls(&blame, program, finding, true);
    CallSet guilty = find_guilty(&blame, &reliable);
    /* A later lost wait can leave bytes that look like those of an earlier step. */
    if (!guilty) {
        list_calls(&blame, program, finding, false);
        guilty = find_guilty(&blame, &reliable);
    }
    program_free(&reliable);
    if (!guilty)
        return;
    suspects_clear(finding);
    if (__builtin_popcount(guilty) == 1) {
        blame_call(finding, program, blame.calls[__builtin_ctz(guilty)]);
        describe_add_cure(finding);
        return;
    }
    for (size_t i = 0; i < blame.call_count; i++)
        if (guilty >> i & 1U)
            suspects_add_wait(finding, blame.calls[i]);
    if (!suspects_have_wait(finding->facts, finding->call))
        blame_call(finding, program, blame.calls[__builtin_ctz(guilty)]);
}
