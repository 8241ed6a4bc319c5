#include "generator/repair/repair.h"

#include "base/memory.h"
#include "generator/repair/repair_internal.h"
#include "oracle/legality/legality.h"
#include "program/validate.h"

#include <stdio.h>
#include <stdlib.h>

/* An access needs a dozen additions at the very most. Past this, steps are removed instead, so
 * that repair ends whatever it is given. */
enum { ADDITIONS_PER_STEP = 16 };

static void repair_step(Repairer *repairer) {
    Program *program = repairer->program;
    const Violation *violation = &repairer->violation;
    switch (violation->need) {
    case NEED_ORDER:
        repair_order(repairer);
        break;
    case NEED_OWNERSHIP:
        repair_ownership(repairer);
        break;
    case NEED_STEP:
        repair_stream(repairer);
        break;
    case NEED_BARRIER:
        repairer_add(
            repairer, violation->step,
            (Step){.action = GL_BARRIER,
                   .timeline = violation->timeline,
                   .amount =
                       1U << (random_one_in(&repairer->random, 8) ? USE_ALL : violation->use)});
        break;
    case NEED_PUBLISH:
        repairer_add(
            repairer, violation->other + 1,
            (Step){.action = GL_BARRIER,
                   .timeline = program->steps[violation->other].timeline,
                   .amount =
                       1U << (random_one_in(&repairer->random, 3) ? USE_ALL : violation->use)});
        break;
    case NEED_REBIND:
        repairer_add(repairer, violation->step,
                     (Step){.action = GL_REBIND,
                            .timeline = violation->timeline,
                            .target = region_whole(program, violation->object)});
        break;
    case NEED_FLUSH:
        repair_flush(repairer);
        break;
    case NEED_REMOVAL:
        program_remove_step(program, violation->step);
        break;
    }
}

/* Tries the ways of repairing until one needs no withheld step, or removes the refused step. */
static void repair_without_withheld(Repairer *repairer, size_t additions) {
    enum { TRIES = 12 };
    Program *program = repairer->program;
    /* Without this, a step that was given up would be chosen again for the same need. */
    repairer->random.state = random_mix(repairer->random.state, additions);
    for (int try = 0; try < TRIES; try++) {
        Program before;
        program_copy(&before, program);
        repairer->added_withheld = false;
        repair_step(repairer);
        if (!repairer->added_withheld) {
            program_free(&before);
            return;
        }
        program_free(program);
        *program = before;
    }
    program_remove_step(program, repairer->violation.step);
}

static uint64_t seed_for(const Repairer *repairer, uint64_t seed) {
    const Violation *violation = &repairer->violation;
    const Step *step = &repairer->program->steps[violation->step];
    const uint32_t parts[] = {
        violation->need, violation->object, violation->other_timeline,
        step->action,    step->timeline,    step->amount,
        step->source.x,  step->target.x,    step->target.width,
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        seed = random_mix(seed, parts[i]);
    return seed;
}

static void remove_empty_blocks(Program *program) {
    for (size_t i = 1; i < program->step_count; i++) {
        if (program->steps[i].action == ACTION_DONE &&
            program->steps[i - 1].action == ACTION_REPEAT) {
            program_remove_step(program, i);
            program_remove_step(program, i - 1);
            i = i < 2 ? 0 : i - 2;
        }
    }
}

void repair_rename_syncs(Program *program) {
    uint16_t *renamed = memory_zeroed(program->sync_count, sizeof *renamed);
    program->sync_count = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        Step *step = &program->steps[i];
        SyncKind kind = actions[step->action].sync;
        if (kind == SYNC_NONE)
            continue;
        if (!renamed[step->sync]) {
            char name[MAX_NAME_SIZE];
            snprintf(name, sizeof name, "%c%zu", sync_info[kind].letter, program->sync_count);
            renamed[step->sync] = program_add_sync(program, name, kind) + 1;
        }
        step->sync = renamed[step->sync] - 1;
    }
    free(renamed);
}

/* The next step that undoes a transfer of ownership or takes a semaphore's signal, or SIZE_MAX. */
static size_t find_opposite(const Program *program, size_t index) {
    const Step *step = &program->steps[index];
    bool signals =
        actions[step->action].sync == SYNC_SEMAPHORE && actions[step->action].verb == VERB_SIGNAL;
    for (size_t i = index + 1;
         i < program->step_count && (signals || action_transfers_ownership(step->action)); i++) {
        const Step *later = &program->steps[i];
        if (signals ? actions[later->action].sync == SYNC_SEMAPHORE && later->sync == step->sync
                    : action_transfers_ownership(later->action) &&
                          later->target.object == step->target.object)
            return i;
    }
    return SIZE_MAX;
}

/* Removes one step, and a later one if `second` is a step, unless the program needs them. */
static bool try_without(Program *program, size_t first, size_t second) {
    bool both = second < program->step_count;
    Step removed[2] = {program->steps[first], program->steps[both ? second : first]};
    if (both)
        program_remove_step(program, second);
    program_remove_step(program, first);
    if (legality_holds(program))
        return true;
    program_insert_step(program, first, removed[0]);
    if (both)
        program_insert_step(program, second, removed[1]);
    return false;
}

/* Backwards, so that a wait goes before the flush and the signal that only it needed. */
void repair_prune(Program *program) {
    for (size_t i = program->step_count; i-- > 0;) {
        if (action_is_synchronization(program->steps[i].action))
            try_without(program, i, find_opposite(program, i));
    }
    remove_empty_blocks(program);
    repair_rename_syncs(program);
}

void repair_split_launches(Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].action == CL_LAUNCH_WITH_NEXT)
            program->steps[i].action = CL_LAUNCH_BUFFER;
}

static void join_launches(Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].action == CL_LAUNCH_BUFFER && validate_joined(program, i, NULL))
            program->steps[i++].action = CL_LAUNCH_WITH_NEXT;
}

/* A round that uses frames seldom leaves their stream as it found it. */
static bool is_stream_out_of_step(const Repairer *repairer) {
    const Violation *violation = &repairer->violation;
    return repairer->round &&
           step_bridges(repairer->program, &repairer->program->steps[violation->step]) &
               bridges_with(SHARING_FRAMES) &&
           (violation->need == NEED_STEP || violation->need == NEED_REMOVAL);
}

/* Semaphores and stream calls come in chains, which cannot be repaired or pruned link by link. */
static bool is_chained(Action action) {
    return action_is_synchronization(action) &&
           action_is_for(action, SHARING_SEMAPHORES | SHARING_FRAMES);
}

/* Swaps a step with the next, unless the program needs their order. */
static bool try_swap(Program *program, size_t index) {
    Step first = program->steps[index];
    program->steps[index] = program->steps[index + 1];
    program->steps[index + 1] = first;
    if (legality_holds(program))
        return true;
    program->steps[index + 1] = program->steps[index];
    program->steps[index] = first;
    return false;
}

/* A frame is presented when its consumer needs it, so that alone would never queue two. */
static void hoist_presents(Program *program, Random *random) {
    for (size_t i = 0; i < program->step_count; i++) {
        if (program->steps[i].action != CUDA_PRESENT_FRAME || random_one_in(random, 3))
            continue;
        size_t place = i;
        while (place && !action_is_block_mark(program->steps[place - 1].action) &&
               try_swap(program, place - 1))
            place--;
    }
}

/* A decoy on a blocking stream may have ordered other steps (CU-1), so decoys go before the end. */
static bool is_repaired(Repairer *repairer) {
    Program *program = repairer->program;
    size_t count = program->step_count;
    if (!legality_check(program, &repairer->violation, &repairer->round))
        return false;
    repair_remove_decoys(program);
    return program->step_count == count ||
           legality_check(program, &repairer->violation, &repairer->round);
}

void repair(Program *program, const Capabilities *capabilities, const GlConfig *gl_config,
            uint64_t seed) {
    Repairer repairer = {program, capabilities, gl_config};
    size_t budget = ADDITIONS_PER_STEP * program->step_count;
    bool has_decoys = false;
    repair_split_launches(program);
    program_remove_steps_if(program, is_chained);
    for (size_t additions = 0; !is_repaired(&repairer); additions++) {
        repairer.random = (Random){seed_for(&repairer, seed)};
        repairer.must_end = additions >= budget / 2;
        if (additions >= budget)
            repairer.violation.need = NEED_REMOVAL;
        if (!is_stream_out_of_step(&repairer)) {
            if (action_set_is_empty(&capabilities->withheld))
                repair_step(&repairer);
            else
                repair_without_withheld(&repairer, additions);
        } else if (has_decoys) {
            program_remove_steps_if(program, action_is_block_mark);
        } else {
            has_decoys = true;
            program_remove_steps_if(program, is_chained);
            repair_stream_blocks(program);
            budget = additions + ADDITIONS_PER_STEP * program->step_count;
        }
    }
    hoist_presents(program, &(Random){seed});
    repair_prune(program);
    join_launches(program);
}
