#include "generator/repair.h"

#include "base/memory.h"
#include "base/random.h"
#include "oracle/legality.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An access needs a dozen additions at the very most. Past this, steps are removed instead, so
 * that repair ends whatever it is given. */
enum { ADDITIONS_PER_STEP = 16 };

typedef struct {
    Program *program;
    const Capabilities *capabilities;
    Random random;
    Violation violation;
    uint32_t round;
} Mender;

static void add(Mender *mender, size_t index, Step step) {
    program_insert_step(mender->program, index, step);
}

static Api api_of(const Mender *mender, uint8_t timeline) {
    return mender->program->timelines[timeline].api;
}

static bool same_context(const Program *program, size_t a, size_t b) {
    return program->timelines[a].api == program->timelines[b].api &&
           program->timelines[a].context == program->timelines[b].context;
}

static uint8_t choose_sibling(Mender *mender, uint8_t timeline) {
    uint32_t siblings = 0;
    for (size_t i = 0; i < mender->program->timeline_count; i++)
        siblings |= (uint32_t)same_context(mender->program, i, timeline) << i;
    return (uint8_t)random_bit(&mender->random, siblings);
}

/* One of the API's actions with this verb. `sync` and `traits & mask` narrow the choice. */
static Action choose_way(Mender *mender, Api api, Verb verb, SyncKind sync, unsigned mask,
                         unsigned traits) {
    Action ways[ACTION_COUNT] = {ACTION_COUNT};
    uint32_t count = 0;
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        Action action = (Action)row;
        const ActionInfo *info = &actions[action];
        if (info->api == api && info->verb == verb && (!sync || info->sync == sync) &&
            (info->traits & mask) == traits &&
            capabilities_allow_action(mender->capabilities, action))
            ways[count++] = action;
    }
    return ways[random_below(&mender->random, count)];
}

/* The first place from which every later place up to `step` comes after `anchor` in each round. */
static size_t earliest_place(const Program *program, uint32_t anchor, uint32_t step) {
    size_t place = step;
    while (anchor < step && place > anchor + 1 &&
           !action_is_block_mark(program->steps[place - 1].action))
        place--;
    return place;
}

/* Right behind the producer, where it covers least, or anywhere up to the consumer. */
static size_t choose_place(Mender *mender, size_t earliest) {
    return random_one_in(&mender->random, 2)
               ? earliest
               : random_between(&mender->random, (uint32_t)earliest, mender->violation.step);
}

static bool new_sync(Program *program, SyncKind kind, uint16_t *sync) {
    if (program->sync_count == MAX_SYNCS)
        return false;
    *sync = program_add_sync(program, "", kind);
    return true;
}

static void add_wait(Mender *mender, size_t place, const Step *signal) {
    const Program *program = mender->program;
    uint8_t consumer = mender->violation.timeline;
    const ActionInfo *info = &actions[signal->action];
    bool can_wait_itself = info->sync == SYNC_EGL_FENCE
                               ? api_of(mender, consumer) == API_GL
                               : same_context(program, consumer, signal->timeline);
    /* A device wait is the weaker, and leaves more to the driver. */
    bool on_device = can_wait_itself && !random_one_in(&mender->random, 4);
    uint8_t waiter = signal->timeline;
    if (on_device || (can_wait_itself && random_one_in(&mender->random, 2)))
        waiter = consumer;
    add(mender, place,
        (Step){.action = choose_way(mender, info->api, VERB_WAIT, info->sync, TRAIT_BLOCKS,
                                    on_device ? 0 : TRAIT_BLOCKS),
               .timeline = waiter,
               .sync = signal->sync});
}

/* A signal of the producer's that is there already, and has not been replaced by `step`. */
static const Step *find_signal(const Mender *mender, size_t earliest) {
    const Step *steps = mender->program->steps;
    for (size_t i = mender->violation.step; i-- > earliest;)
        if (actions[steps[i].action].verb == VERB_SIGNAL)
            return steps[i].timeline == mender->violation.other_timeline ? &steps[i] : NULL;
    return NULL;
}

static void mend_order(Mender *mender) {
    const Violation *violation = &mender->violation;
    uint8_t producer = violation->other_timeline;
    Api api = api_of(mender, producer);
    size_t earliest = earliest_place(mender->program, violation->anchor, violation->step);
    const Step *existing = find_signal(mender, earliest);
    Step signal = {.action = choose_way(mender, api, VERB_SIGNAL, SYNC_NONE, 0, 0),
                   .timeline = producer};
    /* If the producer ran in an earlier round, the first round may have no command to name. */
    if (violation->anchor >= violation->step && action_has(signal.action, TRAIT_NO_COMMAND))
        signal.action = action_find(api, VERB_SIGNAL);
    if (existing && random_one_in(&mender->random, 2)) {
        signal = *existing;
        add_wait(mender, violation->step, &signal);
    } else if (random_one_in(&mender->random, 4) ||
               !new_sync(mender->program, actions[signal.action].sync, &signal.sync)) {
        add(mender, violation->step,
            (Step){.action = choose_way(mender, api, VERB_FINISH, SYNC_NONE, 0, 0),
                   .timeline = producer});
    } else {
        add_wait(mender, violation->step, &signal);
        add(mender, choose_place(mender, earliest), signal);
    }
}

/* The `done` of the innermost block that holds both a step and the transfer that follows it. */
static size_t end_of_block(const Program *program, size_t step, size_t transfer) {
    size_t depth = 0;
    for (size_t i = step; i < program->step_count; i++) {
        if (program->steps[i].action == ACTION_REPEAT)
            depth++;
        else if (program->steps[i].action == ACTION_DONE && depth)
            depth--;
        else if (program->steps[i].action == ACTION_DONE && i > transfer)
            return i;
    }
    return step;
}

/* The timeline that last used the object before `place` in the API, or else its home there. */
static uint8_t last_user(const Program *program, size_t place, uint32_t object, Api api) {
    while (place-- > 0) {
        const Step *step = &program->steps[place];
        if (actions[step->action].api == api && step_touches(step, object))
            return step->timeline;
    }
    return program->objects[object].home[api];
}

static void mend_ownership(Mender *mender) {
    Program *program = mender->program;
    const Violation *violation = &mender->violation;
    Step needy = program->steps[violation->step];
    if (!mender->round && !action_is_access(needy.action)) {
        program_remove_step(program, violation->step);
        return;
    }
    /* If only a later round fails, the block's body ends with the object in the wrong hands. */
    size_t place =
        mender->round ? end_of_block(program, violation->step, violation->other) : violation->step;
    bool acquires = violation->owner == API_GL;
    Api api = acquires ? actions[needy.action].api : violation->owner;
    uint8_t timeline =
        acquires ? needy.timeline : last_user(program, place, violation->object, api);
    if (random_one_in(&mender->random, 4))
        timeline = choose_sibling(mender, timeline);
    /* An early release leaves other work between it and its consumer. */
    if (!acquires && random_one_in(&mender->random, 2))
        while (place > 0 && !action_is_block_mark(program->steps[place - 1].action) &&
               !step_touches(&program->steps[place - 1], violation->object))
            place--;
    add(mender, place,
        (Step){.action = action_find(api, acquires ? VERB_ACQUIRE : VERB_RELEASE),
               .timeline = timeline,
               .target = region_whole(program, violation->object)});
}

static void mend_flush(Mender *mender) {
    const Violation *violation = &mender->violation;
    uint8_t signaller = mender->program->steps[violation->other].timeline;
    add(mender,
        choose_place(mender, earliest_place(mender->program, violation->other, violation->step)),
        (Step){.action = action_find(api_of(mender, signaller), VERB_FLUSH),
               .timeline = signaller});
}

static void mend(Mender *mender) {
    Program *program = mender->program;
    const Violation *violation = &mender->violation;
    switch (violation->need) {
    case NEED_ORDER:
        mend_order(mender);
        break;
    case NEED_OWNERSHIP:
        mend_ownership(mender);
        break;
    case NEED_BARRIER:
        add(mender, violation->step,
            (Step){.action = GL_BARRIER,
                   .timeline = violation->timeline,
                   .amount = 1U << (random_one_in(&mender->random, 8) ? USE_ALL : violation->use)});
        break;
    case NEED_PUBLISH:
        add(mender, violation->other + 1,
            (Step){.action = GL_BARRIER,
                   .timeline = program->steps[violation->other].timeline,
                   .amount = 1U << USE_ALL});
        break;
    case NEED_REBIND:
        add(mender, violation->step,
            (Step){.action = GL_REBIND,
                   .timeline = violation->timeline,
                   .target = region_whole(program, violation->object)});
        break;
    case NEED_FLUSH:
        mend_flush(mender);
        break;
    case NEED_REMOVAL:
        program_remove_step(program, violation->step);
        break;
    }
}

static uint64_t seed_for(const Mender *mender, uint64_t seed) {
    const Violation *violation = &mender->violation;
    const Step *step = &mender->program->steps[violation->step];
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

/* Drops the syncs that nothing signals, and names the others in the order of their first use. */
static void rename_syncs(Program *program) {
    uint16_t *renamed = memory_zeroed(program->sync_count, sizeof *renamed);
    program->sync_count = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        Step *step = &program->steps[i];
        SyncKind kind = actions[step->action].sync;
        if (kind == SYNC_NONE)
            continue;
        if (!renamed[step->sync]) {
            char name[MAX_NAME_SIZE];
            snprintf(name, sizeof name, "%c%zu", actions[step->action].api == API_GL ? 'f' : 'e',
                     program->sync_count);
            renamed[step->sync] = program_add_sync(program, name, kind) + 1;
        }
        step->sync = renamed[step->sync] - 1;
    }
    free(renamed);
}

/* The next step that undoes a transfer of ownership, or the number of steps. */
static size_t find_opposite(const Program *program, size_t transfer) {
    size_t i = transfer + 1;
    while (i < program->step_count &&
           !(action_transfers_ownership(program->steps[i].action) &&
             program->steps[i].target.object == program->steps[transfer].target.object))
        i++;
    return i;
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
        Action action = program->steps[i].action;
        if (action_is_synchronization(action))
            try_without(program, i,
                        action_transfers_ownership(action) ? find_opposite(program, i) : SIZE_MAX);
    }
    remove_empty_blocks(program);
    rename_syncs(program);
}

void repair(Program *program, const Capabilities *capabilities, uint64_t seed) {
    Mender mender = {.program = program, .capabilities = capabilities};
    size_t additions = ADDITIONS_PER_STEP * program->step_count;
    while (!legality_check(program, &mender.violation, &mender.round)) {
        mender.random = (Random){seed_for(&mender, seed)};
        if (additions)
            additions--;
        else
            mender.violation.need = NEED_REMOVAL;
        mend(&mender);
    }
    repair_prune(program);
}
