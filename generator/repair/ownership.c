/* Moves an object one step nearer to the owner that a step needs. */
#include "generator/repair/repair_internal.h"

uint8_t repairer_choose_sibling(Repairer *repairer, uint8_t timeline) {
    uint32_t siblings = program_context_timelines(repairer->program, timeline);
    return (uint8_t)random_bit(&repairer->random, siblings);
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
static size_t choose_release_place(Repairer *repairer, size_t place) {
    return random_one_in(&repairer->random, 2)
               ? after_last_use(repairer->program, place, repairer->violation.object)
               : place;
}

/* The timeline that is to get the object in an API: mostly the one that needs it. */
static uint8_t choose_taker(Repairer *repairer, Api api) {
    uint8_t timeline = repairer->program->steps[repairer->violation.step].timeline;
    if (repairer_api(repairer, timeline) != api)
        timeline = repairer->program->objects[repairer->violation.object].home[api];
    return random_one_in(&repairer->random, 4) ? repairer_choose_sibling(repairer, timeline)
                                               : timeline;
}

static void add_transfer(Repairer *repairer, size_t place, Api api, Verb verb) {
    Program *program = repairer->program;
    uint32_t object = repairer->violation.object;
    uint8_t timeline =
        verb == VERB_ACQUIRE ? choose_taker(repairer, api) : last_user(program, place, object, api);
    if (verb == VERB_RELEASE && random_one_in(&repairer->random, 4))
        timeline = repairer_choose_sibling(repairer, timeline);
    Step step = {repairer_choose(repairer, api, verb, SYNC_NONE, program->objects[object].bridges),
                 timeline, .target = region_whole(program, object)};
    repairer_add(repairer, verb == VERB_RELEASE ? choose_release_place(repairer, place) : place,
                 step);
}

/* Lists the object in a semaphore step that is there already, since its last use and whole. */
static bool try_listing(Repairer *repairer, size_t place, Verb verb) {
    Program *program = repairer->program;
    uint32_t object = repairer->violation.object;
    size_t first = after_last_use(program, place, object);
    for (size_t i = first; i < place; i++) {
        for (size_t j = i + 1;
             j < place && actions[program->steps[i].action].sync == SYNC_SEMAPHORE; j++) {
            Step *signal = &program->steps[i];
            Step *wait = &program->steps[j];
            Step *lister = verb == VERB_SIGNAL ? signal : wait;
            if (actions[wait->action].sync == SYNC_SEMAPHORE && wait->sync == signal->sync &&
                actions[lister->action].verb == verb && action_has(lister->action, TRAIT_LISTS) &&
                lister->listed_count < MAX_LISTED &&
                program_reaches(program, signal->timeline, &program->objects[object]) &&
                program_reaches(program, wait->timeline, &program->objects[object])) {
                lister->listed[lister->listed_count++] = (uint8_t)object;
                return true;
            }
        }
    }
    return false;
}

/* The API that last had to do with an imported object, or else the one that needs it, or else any
 * that has it. The lister is the last resort. */
static Api choose_importer(const Repairer *repairer, size_t place, Api lister, bool gives) {
    const Program *program = repairer->program;
    uint32_t object = repairer->violation.object;
    Api api = actions[program->steps[repairer->violation.step].action].api;
    while (!gives && place-- > 0 && api == lister)
        if (step_touches(&program->steps[place], object))
            api = actions[program->steps[place].action].api;
    for (Api other = API_COUNT; api == lister && other-- > 0;)
        if (program->objects[object].home[other] != NO_TIMELINE)
            api = other;
    return api;
}

/* Has the API that lists objects in its semaphore steps give this one up, or take it back. */
static void add_semaphore(Repairer *repairer, size_t place, Api lister, bool gives) {
    Program *program = repairer->program;
    uint32_t object = repairer->violation.object;
    if (!random_one_in(&repairer->random, 4) &&
        try_listing(repairer, place, gives ? VERB_SIGNAL : VERB_WAIT))
        return;
    Api importer = choose_importer(repairer, place, lister, gives);
    Api from = gives ? lister : importer;
    Api to = gives ? importer : lister;
    Step signal = {repairer_choose(repairer, from, VERB_SIGNAL, SYNC_SEMAPHORE,
                                   bridges_with(SHARING_SEMAPHORES)),
                   last_user(program, place, object, from)};
    Step wait = {
        repairer_choose(repairer, to, VERB_WAIT, SYNC_SEMAPHORE, bridges_with(SHARING_SEMAPHORES)),
        choose_taker(repairer, to)};
    if (!repairer_new_sync(repairer, SYNC_SEMAPHORE, &signal.sync)) {
        program_remove_step(program, repairer->violation.step);
        return;
    }
    wait.sync = signal.sync;
    Step *listing = gives ? &signal : &wait;
    listing->listed[listing->listed_count++] = (uint8_t)object;
    repairer_add(repairer, place, wait);
    place = choose_release_place(repairer, place);
    repairer_add(repairer, place, signal);
    repair_queue_before(repairer, place, signal.timeline);
}

void repair_ownership(Repairer *repairer) {
    Program *program = repairer->program;
    const Violation *violation = &repairer->violation;
    if (!repairer->round && !action_is_access(program->steps[violation->step].action)) {
        program_remove_step(program, violation->step);
        return;
    }
    /* If only a later round fails, the block's body ends with the object with the wrong owner. */
    size_t place = repairer->round ? end_of_block(program, violation->step, violation->other)
                                   : violation->step;
    const Object *object = &program->objects[violation->object];
    Api origin = object_origin(object);
    if (violation->owner != origin && violation->owner != NO_OWNER)
        add_transfer(repairer, place, violation->owner, VERB_RELEASE);
    else if (object_is(object, SHARING_SEMAPHORES) &&
             (violation->owner == origin || violation->wanted == origin))
        add_semaphore(repairer, place, origin, violation->owner == origin);
    else
        add_transfer(repairer, place, violation->wanted, VERB_ACQUIRE);
}
