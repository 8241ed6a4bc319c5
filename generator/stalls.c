#include "generator/stalls.h"

#include "base/memory.h"
#include "oracle/race.h"
#include "program/cursor.h"

#include <stdlib.h>

/* Long enough for a sleeping driver thread to wake and run a consumer that did not wait; a right
 * driver makes the host sit through all of it. */
static const uint32_t lengths_in_microseconds[] = {300, 500, 1000};

enum {
    /* A guarded race shows only if two waits are lost, or if the first is in a chain. */
    UNGUARDED_WEIGHT = 8,
    /* A stall that runs more often than this is costly: it is chosen less, and kept short. */
    FEW_ROUNDS = 8,
    FEW_ROUNDS_WEIGHT = 4,
    /* The other ways lean on a wait, which may be the very thing that the driver loses. */
    OTHER_WAY_ONE_IN = 3,
};

typedef struct {
    size_t position; /* among the executed steps, of the access's first round */
    size_t last;     /* the same of its last round */
    size_t index;    /* in the program, at which the stall goes */
    uint32_t rounds; /* that the stall runs */
    Race race;
} Place;

typedef struct {
    const Step **executed;
    size_t executed_count;
    Place *places;
    size_t count;
} Places;

bool stalls_can_hold(const Step *step) {
    /* A stall before a step that awaits its operands would only hold back the host. */
    return action_is_access(step->action) && step->timeline != HOST_TIMELINE &&
           !action_awaits_operands(step->action);
}

static bool is_deferred(const Capabilities *capabilities, const Step *step) {
    return !capabilities->apis[actions[step->action].api].defers_only_draws ||
           action_has(step->action, TRAIT_DRAWS);
}

static Race race_at(const Program *program, const Places *all, size_t position, size_t joined) {
    return race_find(program, all->executed + position,
                     MIN(all->executed_count - position, RACE_HORIZON - joined));
}

/* Of a block that only feeds one timeline. SIZE_MAX if the step is in no such block. */
static size_t start_of_run(const Program *program, size_t index) {
    const Step *steps = program->steps;
    size_t start = index;
    while (start && !action_is_block_mark(steps[start].action))
        start--;
    size_t end = start + 1;
    while (end < program->step_count && !action_is_block_mark(steps[end].action) &&
           steps[end].timeline == steps[index].timeline &&
           !action_keeps_host_waiting(steps[end].action))
        end++;
    return steps[start].action == ACTION_REPEAT && steps[end].action == ACTION_DONE ? start
                                                                                    : SIZE_MAX;
}

/* Only a deep run's last round is near its consumer, and one stall before it holds them all. */
static void place_before_run(const Program *program, const Places *all, size_t access,
                             Place *place) {
    size_t start = start_of_run(program, access);
    if (start == SIZE_MAX || place->rounds != program->steps[start].amount)
        return;
    place->race = race_at(program, all, place->last, 0);
    place->race.consumer += place->last - place->position;
    place->index = start;
    place->rounds = 1;
}

static Places find_places(const Program *program, const Capabilities *capabilities) {
    Places all = {.places = memory_zeroed(program->step_count, sizeof(Place))};
    Place *by_step = memory_zeroed(program->step_count, sizeof(Place));
    size_t capacity = 0;
    all.executed = memory_reserve(NULL, &capacity, 1, sizeof(const Step *));
    Cursor cursor = {.program = program};
    for (const Step *step; (step = cursor_next(&cursor));) {
        if (!by_step[cursor.index].rounds++)
            by_step[cursor.index].position = all.executed_count;
        by_step[cursor.index].last = all.executed_count;
        all.executed =
            memory_reserve(all.executed, &capacity, all.executed_count + 1, sizeof(const Step *));
        all.executed[all.executed_count++] = step;
    }
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        Place place = by_step[i];
        if (!stalls_can_hold(step) || !is_deferred(capabilities, step))
            continue;
        /* Two launches that are one kernel cannot be parted. */
        size_t joined = i && action_has(step[-1].action, TRAIT_WITH_NEXT);
        place.index = i - joined;
        place.race = race_at(program, &all, place.position, joined);
        if (!place.race.hazards && place.rounds > 1)
            place_before_run(program, &all, i, &place);
        if (place.race.hazards)
            all.places[all.count++] = place;
    }
    free(by_step);
    return all;
}

/* Whether a stall at `other` would come into play before the consumer of `place` is issued. */
static bool interferes(const Places *all, const Place *place, const Place *other) {
    for (size_t i = 0; i <= place->race.consumer; i++)
        if (all->executed[place->position + i] == all->executed[other->position])
            return true;
    return false;
}

static uint32_t weigh(const Places *all, const Place *place, Hazard hazard, const Place *taken) {
    if (!(place->race.hazards >> hazard & 1U) ||
        (taken && (interferes(all, taken, place) || interferes(all, place, taken))))
        return 0;
    return (place->race.guarded ? 1 : UNGUARDED_WEIGHT) *
           (place->rounds > FEW_ROUNDS ? 1 : FEW_ROUNDS_WEIGHT);
}

/* The hazard is chosen first, so that the commonest does not crowd out the others. */
static const Place *choose_place(const Places *all, const Place *taken, Random *random) {
    size_t first = random_below(random, HAZARD_COUNT);
    const Place *chosen = NULL;
    for (size_t turn = 0; turn < HAZARD_COUNT && !chosen; turn++) {
        uint32_t total = 0;
        for (const Place *place = all->places; place < all->places + all->count; place++) {
            uint32_t weight = weigh(all, place, (Hazard)((first + turn) % HAZARD_COUNT), taken);
            if (random_keeps(random, &total, weight))
                chosen = place;
        }
    }
    return chosen;
}

static Action choose_way(const Program *program, const Place *place, Api api, Random *random) {
    Action unmap = action_find_via(api, VERB_STALL, "unmap");
    if (unmap != ACTION_COUNT && program_bridges(program) & actions[unmap].bridges &&
        place->rounds <= FEW_ROUNDS && random_one_in(random, OTHER_WAY_ONE_IN))
        return unmap;
    return random_one_in(random, OTHER_WAY_ONE_IN) ? action_find_via(api, VERB_STALL, "wait")
                                                   : action_find(api, VERB_STALL);
}

static void insert_stall(Program *program, const Place *place, Random *random) {
    const Step *access = &program->steps[place->index];
    access += access->action == ACTION_REPEAT;
    size_t length =
        place->rounds > FEW_ROUNDS ? 0 : random_below(random, COUNT_OF(lengths_in_microseconds));
    Step stall = {.action = choose_way(program, place, actions[access->action].api, random),
                  .timeline = access->timeline,
                  .amount = lengths_in_microseconds[length]};
    program_insert_step(program, place->index, stall);
}

void stalls_add(Program *program, const Capabilities *capabilities, Random *random) {
    Places all = find_places(program, capabilities);
    const Place *first = choose_place(&all, NULL, random);
    const Place *second =
        first && random_one_in(random, 2) ? choose_place(&all, first, random) : NULL;
    for (size_t i = all.count; i-- > 0;)
        if (&all.places[i] == first || &all.places[i] == second)
            insert_stall(program, &all.places[i], random);
    free(all.executed);
    free(all.places);
}

static bool is_stall(Action action) {
    return actions[action].verb == VERB_STALL;
}

bool stalls_remove(Program *program) {
    return program_remove_steps_if(program, is_stall);
}
