#include "generator/mutate.h"

#include "base/memory.h"
#include "generator/breaches.h"
#include "generator/churn.h"
#include "generator/coverage/features.h"
#include "generator/declare.h"
#include "generator/generate.h"
#include "generator/layout.h"
#include "generator/leaks.h"
#include "generator/queue_pressure.h"
#include "generator/queues.h"
#include "generator/repair/repair.h"
#include "generator/ring.h"
#include "generator/stalls.h"
#include "generator/threads.h"
#include "program/frames.h"
#include "program/validate.h"

enum {
    /* Longer programs reach no more, and cost more to run and to read. */
    MAX_ACCESSES = 28,
    /* A run with a kept access or two to lead into it is as long as a generated program. */
    MAX_KEPT = 6,
    MIN_STEERED = 6,
    MAX_STEERED = 16,
    /* Choosing an access needs no driver, so several can be weighed for each one that runs. */
    CANDIDATES = 12,
    FAVOURED_FACTOR = 8,
    MAX_TAKEN_STEPS = 512,
    MAX_TAKEN_EXECUTED_STEPS = 4096,
    MAX_TAKEN_BYTES = 64 << 20,
};

bool mutate_can_take(const Program *program) {
    Cost cost = validate_cost(program);
    return program->step_count <= MAX_TAKEN_STEPS && cost.steps <= MAX_TAKEN_EXECUTED_STEPS &&
           cost.memory <= MAX_TAKEN_BYTES && cost.traffic <= MAX_TAKEN_BYTES;
}

static size_t count_accesses(const Program *program) {
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++)
        count += action_is_access(program->steps[i].action);
    return count;
}

static bool choose_access(const Program *program, Random *random, size_t *index) {
    size_t skip = random_below(random, count_accesses(program));
    for (*index = 0; *index < program->step_count; ++*index)
        if (action_is_access(program->steps[*index].action) && skip-- == 0)
            return true;
    return false;
}

/* Adds a few accesses that go on with what one of the program's left behind. */
static void extend(const Draft *draft) {
    Program *program = draft->program;
    size_t place = 0;
    uint32_t object = ANY_OBJECT;
    if (choose_access(program, draft->random, &place))
        object = step_subject(&program->steps[place++]).object;
    Step step;
    for (uint32_t more = random_between(draft->random, 1, 3);
         more && access_choose(draft, object, &step); more--) {
        program_insert_step(program, place++, step);
        object = step_subject(&step).object;
    }
}

static void insert_anywhere(const Draft *draft) {
    Step step;
    if (access_choose(draft, ANY_OBJECT, &step))
        program_insert_step(draft->program,
                            random_below(draft->random, draft->program->step_count + 1), step);
}

static void remove_access(const Draft *draft) {
    size_t index = 0;
    if (choose_access(draft->program, draft->random, &index))
        program_remove_step(draft->program, index);
}

static void reshape(const Draft *draft) {
    size_t index = 0;
    if (choose_access(draft->program, draft->random, &index))
        access_reshape(draft, &draft->program->steps[index]);
}

static void reassign(const Draft *draft) {
    size_t index = 0;
    if (choose_access(draft->program, draft->random, &index))
        access_reassign(draft, &draft->program->steps[index]);
}

static void move_or_repeat_access(const Draft *draft) {
    Program *program = draft->program;
    size_t index = 0;
    if (!choose_access(program, draft->random, &index))
        return;
    Step step = program->steps[index];
    if (random_one_in(draft->random, 2))
        program_remove_step(program, index);
    else if (actions[step.action].verb == VERB_FILL && !step.literal_size)
        step.amount++;
    program_insert_step(program, random_below(draft->random, program->step_count + 1), step);
}

static void toggle_block(const Draft *draft) {
    Program *program = draft->program;
    size_t first = 0;
    if (program_remove_steps_if(program, action_is_block_mark) ||
        !choose_access(program, draft->random, &first))
        return;
    size_t length = random_between(draft->random, 1, 12);
    program_insert_step(program, MIN(first + length, program->step_count),
                        (Step){.action = ACTION_DONE});
    program_insert_step(
        program, first,
        (Step){.action = ACTION_REPEAT, .amount = random_between(draft->random, 2, 8)});
}

/* Repair then chooses other ways to order the same accesses. */
static void resynchronize(const Draft *draft) {
    program_remove_steps_if(draft->program, action_is_synchronization);
}

static void resize_object(const Draft *draft) {
    Program *program = draft->program;
    uint32_t object = random_below(draft->random, program->object_count);
    if (!program->object_count || !declare_shape(draft, &program->objects[object]))
        return;
    layout_choose_views(draft, object);
    for (size_t i = program->step_count; i-- > 0;) {
        Step *step = &program->steps[i];
        if (!step_touches(step, object) || step->listed_count)
            continue;
        if (!action_is_access(step->action))
            step->target = region_whole(program, object);
        else if (!access_reshape(draft, step) && !access_reassign(draft, step))
            program_remove_step(program, i);
    }
}

static void add_object(const Draft *draft) {
    Program *program = draft->program;
    BridgeSet shared = program_bridges(program);
    if (!shared || random_one_in(draft->random, 4))
        shared = draft->gl_config->bridges;
    if (!declare_object(draft, random_one_in(draft->random, 3) ? 0 : shared))
        return;
    Step step;
    for (int uses = 0; uses < 3 && access_choose(draft, (uint32_t)program->object_count - 1, &step);
         uses++)
        program_insert_step(program, random_below(draft->random, program->step_count + 1), step);
}

static void add_timeline(const Draft *draft) {
    const Program *program = draft->program;
    Timeline like = program->timelines[random_below(draft->random, program->timeline_count)];
    if (like.api != API_HOST && draft->capabilities->apis[like.api].usable)
        declare_timeline(draft, like.api, like.context);
    reassign(draft);
}

/* Deep runs, relays and rings are costly, and a program's descendants keep them: add them seldom.
 */
static void add_pressure(const Draft *draft) {
    if (random_one_in(draft->random, 8))
        queue_pressure_add_run(draft);
    else if (random_one_in(draft->random, 3))
        queue_pressure_add_relay(draft);
    else if (random_one_in(draft->random, 2))
        ring_add(draft);
}

static void edit(const Draft *draft) {
    static const struct {
        void (*apply)(const Draft *draft);
        uint32_t weight;
    } edits[] = {
        {extend, 12},
        {reassign, 6},
        {insert_anywhere, 3},
        {move_or_repeat_access, 3},
        {reshape, 3},
        {remove_access, 2},
        {resynchronize, 2},
        {resize_object, 3},
        {add_object, 1},
        {add_timeline, 1},
        {toggle_block, 1},
        {declare_check_mode, 1},
        {queues_choose_kinds, 1},
        {add_pressure, 1},
    };
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        total += edits[i].weight;
    uint32_t choice = random_below(draft->random, total);
    size_t chosen = 0;
    for (; choice >= edits[chosen].weight; chosen++)
        choice -= edits[chosen].weight;
    edits[chosen].apply(draft);
}

/* Returns whether the program had stalls. */
static bool begin(Program *program) {
    program_clear_notes(program);
    program->has_salt = false;
    program->salt = 0;
    repair_split_launches(program);
    return stalls_remove(program);
}

/* Edits to a user's program with large objects or blocks can take it past a limit. */
static bool is_usable(const Draft *draft) {
    return mutate_can_take(draft->program) &&
           capabilities_suffice(draft->capabilities, draft->program, NULL, NULL);
}

static void finish(const Draft *draft, bool had_stalls) {
    Program *program = draft->program;
    Random *random = draft->random;
    for (size_t count = count_accesses(program); count > MAX_ACCESSES; count--)
        remove_access(draft);
    repair(program, draft->capabilities, draft->gl_config, random_next(random));
    /* A corpus drifts towards what earns features, so the share with stalls is chosen afresh. */
    if (random_one_in(random, had_stalls ? STALLED_ONE_IN - 1 : STALLED_ONE_IN + 1))
        stalls_add(program, draft->capabilities, random);
    threads_gather(program);
    for (size_t i = 0; i < program->step_count; i++)
        program->steps[i].breach = BREACH_NONE;
    churn_remove(program);
    program->measures_leaks = program->keeps_objects = false;
    generate_extras(program, draft->capabilities, random);
    if (!is_usable(draft)) {
        program_free(program);
        generate_from_seed(random_next(random), draft->capabilities, program);
    }
}

void mutate(Program *program, const Capabilities *capabilities, uint64_t seed) {
    Random random = {seed};
    Draft draft = {program, capabilities, &random, capabilities_gl_config(capabilities, program)};
    bool had_stalls = begin(program);
    for (uint32_t edits = random_between(&random, 2, 8); edits; edits--)
        edit(&draft);
    finish(&draft, had_stalls);
}

static bool has_threads(const Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].thread)
            return true;
    return false;
}

static bool finish_alike(const Draft *draft, bool stalls, bool threads) {
    repair(draft->program, draft->capabilities, draft->gl_config, random_next(draft->random));
    if (stalls)
        stalls_add(draft->program, draft->capabilities, draft->random);
    threads_gather(draft->program);
    if (threads)
        threads_spread(draft->program, draft->random);
    breaches_drop_unfit(draft->program, draft->capabilities);
    if (draft->program->measures_leaks) {
        draft->program->measures_leaks = false;
        leaks_enable(draft->program);
    }
    churn_drop_unfit(draft->program);
    return is_usable(draft);
}

bool mutate_nearby(Program *program, const Capabilities *capabilities, uint64_t seed) {
    enum { OTHERWISE_ONE_IN = 8 };
    Random random = {seed};
    Draft draft = {program, capabilities, &random, capabilities_gl_config(capabilities, program)};
    bool stalls = begin(program) != random_one_in(&random, OTHERWISE_ONE_IN);
    bool threads = has_threads(program) != random_one_in(&random, OTHERWISE_ONE_IN);
    for (uint32_t edits = random_between(&random, 1, 4); edits; edits--)
        edit(&draft);
    return finish_alike(&draft, stalls, threads);
}

bool mutate_without(Program *program, const Capabilities *capabilities, const bool *unwanted,
                    uint64_t seed) {
    Random random = {seed};
    Draft draft = {program, capabilities, &random, capabilities_gl_config(capabilities, program)};
    bool threads = has_threads(program);
    for (size_t i = program->step_count; i-- > 0;)
        if (unwanted[i])
            program_remove_step(program, i);
    return finish_alike(&draft, begin(program), threads);
}

static bool choose_rarest(const Draft *draft, Forecast *forecast, Step *best) {
    const Program *program = draft->program;
    uint32_t last = program->step_count
                        ? step_subject(&program->steps[program->step_count - 1]).object
                        : ANY_OBJECT;
    uint32_t best_worth = 0;
    for (int i = 0; i < CANDIDATES; i++) {
        Step step;
        if (!access_choose(draft, i % 2 ? last : ANY_OBJECT, &step))
            continue;
        uint32_t worth = forecast_worth(forecast, &step);
        /* Favoured actions run most, so by rarity alone they would be chosen least. */
        if (action_set_has(&draft->capabilities->favoured, step.action) &&
            random_one_in(draft->random, 4))
            worth *= FAVOURED_FACTOR;
        if (worth > best_worth) {
            best_worth = worth;
            *best = step;
        }
    }
    return best_worth > 0;
}

static bool is_not_access(Action action) {
    return !action_is_access(action);
}

void mutate_towards(Program *program, const Capabilities *capabilities, const uint8_t *hits,
                    uint64_t seed) {
    Random random = {seed};
    Draft draft = {program, capabilities, &random, capabilities_gl_config(capabilities, program)};
    bool had_stalls = begin(program);
    program_remove_steps_if(program, is_not_access);
    program->step_count = random_below(&random, program->step_count + 1);
    for (size_t kept = random_below(&random, MAX_KEPT + 1); program->step_count > kept;)
        program_remove_step(program, 0);
    /* Without fresh declarations, a few ancestors' modes and formats would take over the corpus. */
    declare_check_mode(&draft);
    queues_choose_kinds(&draft);
    resize_object(&draft);
    Forecast *forecast = forecast_new(program, hits);
    for (size_t i = 0; i < program->step_count; i++)
        forecast_take(forecast, &program->steps[i]);
    Step step;
    for (uint32_t more = random_between(&random, MIN_STEERED, MAX_STEERED);
         more && choose_rarest(&draft, forecast, &step); more--) {
        forecast_take(forecast, &step);
        program_insert_step(program, program->step_count, step);
        Step twin;
        if (access_choose_twin(&draft, &step, &twin))
            program_insert_step(program, program->step_count, twin);
    }
    forecast_free(forecast);
    if (random_one_in(&random, 8))
        toggle_block(&draft);
    finish(&draft, had_stalls);
}

/* The program's timeline that is most like one of the donor's, added if there is room. */
static uint8_t adopt_timeline(const Draft *draft, const Timeline *wanted) {
    const Program *program = draft->program;
    uint8_t alike = NO_TIMELINE;
    for (size_t i = 0; i < program->timeline_count; i++) {
        const Timeline *timeline = &program->timelines[i];
        if (timeline->api == wanted->api && timeline->context == wanted->context &&
            (alike == NO_TIMELINE || timeline->number == wanted->number))
            alike = (uint8_t)i;
    }
    return alike == NO_TIMELINE ? declare_timeline(draft, wanted->api, wanted->context) : alike;
}

/* One of the program's objects of the same sort, which joins the two programs' data, or a copy. */
static bool adopt_object(const Draft *draft, const Program *donor, uint32_t index,
                         uint32_t *adopted) {
    Program *program = draft->program;
    Object object = donor->objects[index];
    /* The donor's GL configuration may have ways of sharing that repair cannot use in this one. */
    if (object_is_frame(&object) ||
        !capabilities_allow_sharing(draft->capabilities, draft->gl_config, &object))
        return false;
    for (Api api = 0; api < API_COUNT; api++) {
        if (object.home[api] == NO_TIMELINE)
            continue;
        object.home[api] = adopt_timeline(draft, &donor->timelines[object.home[api]]);
        if (object.home[api] == NO_TIMELINE)
            return false;
    }
    for (uint32_t i = 0; i < program->object_count; i++) {
        *adopted = (index + i) % (uint32_t)program->object_count;
        const Object *own = &program->objects[*adopted];
        if (own->kind == object.kind && own->bridges == object.bridges &&
            own->format == object.format && object_origin(own) == object_origin(&object))
            return true;
    }
    if (program->object_count >= MAX_GENERATED_OBJECTS || !validate_object(program, &object, NULL))
        return false;
    *adopted = declare_renamed(program, object);
    return true;
}

static bool adopt_step(const Draft *draft, const Program *donor, Step *step) {
    step->timeline = adopt_timeline(draft, &donor->timelines[step->timeline]);
    step->source.view = step->target.view = 0;
    return step->timeline != NO_TIMELINE &&
           (!step_has_source(step) ||
            adopt_object(draft, donor, step->source.object, &step->source.object)) &&
           (!step_has_target(step) ||
            adopt_object(draft, donor, step->target.object, &step->target.object)) &&
           (access_is_possible(draft, step) || access_reshape(draft, step) ||
            access_reassign(draft, step));
}

void mutate_splice(Program *program, const Program *donor, const Capabilities *capabilities,
                   uint64_t seed) {
    Random random = {seed};
    Draft draft = {program, capabilities, &random, capabilities_gl_config(capabilities, program)};
    bool had_stalls = begin(program);
    size_t place = random_below(&random, program->step_count + 1);
    size_t wanted = random_between(&random, 2, MAX_ACCESSES / 2);
    size_t next = donor->step_count;
    choose_access(donor, &random, &next);
    for (; next < donor->step_count && wanted; next++) {
        Step step = donor->steps[next];
        if (action_is_access(step.action) && adopt_step(&draft, donor, &step)) {
            program_insert_step(program, place++, step);
            wanted--;
        }
    }
    finish(&draft, had_stalls);
}
