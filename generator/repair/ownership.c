/* Moves an object one step nearer to the hands in which a step needs it. */
#include "generator/repair/repair_internal.h"

uint8_t mender_choose_sibling(Mender *mender, uint8_t timeline) {
    uint32_t siblings = 0;
    for (size_t i = 0; i < mender->program->timeline_count; i++)
        siblings |= (uint32_t)program_same_context(mender->program, i, timeline) << i;
    return (uint8_t)random_bit(&mender->random, siblings);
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

/* The first place from which no step up to `place` has to do with the object. */
static size_t after_last_use(const Program *program, size_t place, uint32_t object) {
    while (place > 0 && !action_is_block_mark(program->steps[place - 1].action) &&
           !step_touches(&program->steps[place - 1], object))
        place--;
    return place;
}

/* An early release leaves other work between it and its consumer. */
static size_t choose_release_place(Mender *mender, size_t place) {
    return random_one_in(&mender->random, 2)
               ? after_last_use(mender->program, place, mender->violation.object)
               : place;
}

/* The timeline that is to get the object in an API: mostly the one that needs it. */
static uint8_t choose_taker(Mender *mender, Api api) {
    uint8_t timeline = mender->program->steps[mender->violation.step].timeline;
    if (mender_api(mender, timeline) != api)
        timeline = mender->program->objects[mender->violation.object].home[api];
    return random_one_in(&mender->random, 4) ? mender_choose_sibling(mender, timeline) : timeline;
}

static void add_transfer(Mender *mender, size_t place, Api api, Verb verb) {
    Program *program = mender->program;
    uint32_t object = mender->violation.object;
    uint8_t timeline =
        verb == VERB_ACQUIRE ? choose_taker(mender, api) : last_user(program, place, object, api);
    if (verb == VERB_RELEASE && random_one_in(&mender->random, 4))
        timeline = mender_choose_sibling(mender, timeline);
    Step step = {mender_choose(mender, api, verb, SYNC_NONE, program->objects[object].bridges),
                 timeline, .target = region_whole(program, object)};
    mender_add(mender, verb == VERB_RELEASE ? choose_release_place(mender, place) : place, step);
}

/* Lists the object in a semaphore step that is there already, since its last use and whole. */
static bool try_listing(Mender *mender, size_t place, Action action) {
    Program *program = mender->program;
    uint32_t object = mender->violation.object;
    size_t first = after_last_use(program, place, object);
    for (size_t i = first; i < place; i++) {
        for (size_t j = i + 1;
             j < place && actions[program->steps[i].action].sync == SYNC_SEMAPHORE; j++) {
            Step *signal = &program->steps[i];
            Step *wait = &program->steps[j];
            Step *lister = action == GL_SIGNAL_SEMAPHORE ? signal : wait;
            if (actions[wait->action].sync == SYNC_SEMAPHORE && wait->sync == signal->sync &&
                lister->action == action && lister->listed_count < MAX_LISTED &&
                program_reaches(program, signal->timeline, &program->objects[object]) &&
                program_reaches(program, wait->timeline, &program->objects[object])) {
                lister->listed[lister->listed_count++] = (uint8_t)object;
                return true;
            }
        }
    }
    return false;
}

/* The compute API that last had to do with an imported object, or else the one that needs it. */
static Api choose_importer(const Mender *mender, size_t place, bool from_gl) {
    const Program *program = mender->program;
    uint32_t object = mender->violation.object;
    Api api = actions[program->steps[mender->violation.step].action].api;
    while (!from_gl && place-- > 0 && api == API_GL)
        if (step_touches(&program->steps[place], object))
            api = actions[program->steps[place].action].api;
    if (api != API_GL)
        return api;
    return program->objects[object].home[API_CUDA] != NO_TIMELINE ? API_CUDA
           : program->objects[object].home[API_CL] != NO_TIMELINE ? API_CL
                                                                  : API_GL;
}

static void add_semaphore(Mender *mender, size_t place, bool from_gl) {
    Program *program = mender->program;
    uint32_t object = mender->violation.object;
    if (!random_one_in(&mender->random, 4) &&
        try_listing(mender, place, from_gl ? GL_SIGNAL_SEMAPHORE : GL_WAIT_SEMAPHORE))
        return;
    Api importer = choose_importer(mender, place, from_gl);
    Api from = from_gl ? API_GL : importer;
    Api to = from_gl ? importer : API_GL;
    Step signal = {mender_choose(mender, from, VERB_SIGNAL, SYNC_SEMAPHORE, ONLY(OPAQUE_FD)),
                   last_user(program, place, object, from)};
    Step wait = {mender_choose(mender, to, VERB_WAIT, SYNC_SEMAPHORE, ONLY(OPAQUE_FD)),
                 choose_taker(mender, to)};
    if (!mender_new_sync(mender, SYNC_SEMAPHORE, &signal.sync)) {
        program_remove_step(program, mender->violation.step);
        return;
    }
    wait.sync = signal.sync;
    Step *lister = from_gl ? &signal : &wait;
    lister->listed[lister->listed_count++] = (uint8_t)object;
    mender_add(mender, place, wait);
    place = choose_release_place(mender, place);
    mender_add(mender, place, signal);
    mend_queue_before(mender, place, signal.timeline);
}

void mend_ownership(Mender *mender) {
    Program *program = mender->program;
    const Violation *violation = &mender->violation;
    if (!mender->round && !action_is_access(program->steps[violation->step].action)) {
        program_remove_step(program, violation->step);
        return;
    }
    /* If only a later round fails, the block's body ends with the object in the wrong hands. */
    size_t place =
        mender->round ? end_of_block(program, violation->step, violation->other) : violation->step;
    bool imported = object_has(&program->objects[violation->object], BRIDGE_OPAQUE_FD);
    if (violation->owner != API_GL && violation->owner != NO_OWNER)
        add_transfer(mender, place, violation->owner, VERB_RELEASE);
    else if (imported && (violation->owner == API_GL || violation->wanted == API_GL))
        add_semaphore(mender, place, violation->owner == API_GL);
    else
        add_transfer(mender, place, violation->wanted, VERB_ACQUIRE);
}
