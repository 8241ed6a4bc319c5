/* Every pass tries its boldest cut first, since a crash or a hang makes each accepted candidate
 * cost seconds. */
#include "triage/minimize/passes.h"

#include "base/memory.h"
#include "generator/edit/edit.h"
#include "generator/edit/edit_layout.h"
#include "generator/filter/unsafe_breaches.h"
#include "generator/repair/repair.h"
#include "oracle/legality/legality.h"
#include "program/breach.h"
#include "program/churn.h"
#include "program/print.h"
#include "program/setup.h"
#include "program/validate.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Pruning and repair check the whole program once for each step, and cannot be interrupted. */
#define MOST_STEPS_CHECKED 4000000
enum { REPAIR_SEEDS = 4 };

typedef struct {
    Program *program;
    const ShrinkOptions *options;
    LIST(uint64_t) offered;
    uint64_t accepted;
    bool stopped;
} Shrinker;

/* The first part that differs decides, so that shrinking ends. */
enum { STEPS, STEPS_RUN, OBJECTS, TIMELINES, ODDITIES, BYTES, OFFSETS, PART_COUNT };

typedef struct {
    uint64_t parts[PART_COUNT];
} Weight;

static Weight weigh(const Program *program) {
    Cost cost = validate_cost(program);
    Weight weight = {.parts = {[STEPS] = program->step_count,
                               [STEPS_RUN] = cost.steps,
                               [OBJECTS] = program->object_count,
                               [TIMELINES] = program->timeline_count,
                               [ODDITIES] = program->keeps_objects + program->excuses_misreads +
                                            (program->profile != PROFILE_CORE) +
                                            program_has_compatibility(program),
                               [BYTES] = cost.memory + cost.traffic}};
    for (size_t i = 0; i < program->timeline_count; i++)
        weight.parts[ODDITIES] +=
            (program->timelines[i].kind != QUEUE_PLAIN) + (program->timelines[i].context != 0);
    for (size_t i = 0; i < program->object_count; i++) {
        const Layout *layout = &program->objects[i].layout;
        weight.parts[ODDITIES] += (layout->shape != SHAPE_2D) + (layout->last_level != 0) +
                                  layout->is_mutable + (layout->offset != 0) + layout->exact_fit +
                                  (program->objects[i].flag != OBJECT_FLAG_NONE) +
                                  (program->objects[i].access != ACCESS_READ_WRITE) +
                                  program->objects[i].egl_image + program->objects[i].mapped +
                                  __builtin_popcount(program->objects[i].bridges) +
                                  __builtin_popcount(object_setup(program, &program->objects[i]));
    }
    for (size_t i = 0; i < program->view_count; i++) {
        weight.parts[ODDITIES]++;
        weight.parts[OFFSETS] += program->views[i].of.width;
    }
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        weight.parts[OFFSETS] += (uint64_t)step->source.pitch + step->target.pitch +
                                 step->source.layer_pitch + step->target.layer_pitch;
        weight.parts[ODDITIES] +=
            (step->thread != 0) + step->with_next + (step->excess != EXCESS_NONE) +
            (step_breach(program, step) != BREACH_NONE) + (step_churn(program, step) != CHURN_NONE);
        weight.parts[OFFSETS] += (uint64_t)step->source.x + step->source.y + step->target.x +
                                 step->target.y + step->source.layer + step->target.layer;
    }
    return weight;
}

static bool is_lighter(const Program *candidate, const Program *program) {
    Weight a = weigh(candidate);
    Weight b = weigh(program);
    size_t part = 0;
    while (part < PART_COUNT - 1 && a.parts[part] == b.parts[part])
        part++;
    return a.parts[part] < b.parts[part];
}

static bool is_new(Shrinker *shrinker, const Text *text) {
    uint64_t hash = XXH64(text->bytes, text->size, 0);
    for (size_t i = 0; i < shrinker->offered.count; i++)
        if (shrinker->offered.items[i] == hash)
            return false;
    LIST_ADD(shrinker->offered, hash);
    return true;
}

/* A cut may take away what contains a breach, such as its view, on a driver that accepts it. */
static bool becomes_unsafe(const Shrinker *shrinker, const Program *candidate) {
    const Capabilities *capabilities = shrinker->options->capabilities;
    return unsafe_breaches_in(candidate, capabilities, NULL) &&
           !unsafe_breaches_in(shrinker->program, capabilities, NULL);
}

/* What is offered has been through the text form, as it will be when it is saved. */
static bool offer(Shrinker *shrinker, const Program *draft) {
    const ShrinkOptions *options = shrinker->options;
    Text text = {0};
    Program candidate;
    Error error;
    ShrinkAnswer answer = SHRINK_REFUSE;
    if (shrinker->stopped || !draft->object_count || !validate_program(draft, NULL) ||
        !is_lighter(draft, shrinker->program))
        return false;
    print_program(draft, &text);
    program_init(&candidate);
    if (is_new(shrinker, &text) && legality_parse(text.bytes, text.size, &candidate, &error) &&
        is_lighter(&candidate, shrinker->program) &&
        capabilities_suffice(options->capabilities, &candidate, NULL, NULL) &&
        !becomes_unsafe(shrinker, &candidate))
        answer = options->test(options->context, &candidate);
    text_free(&text);
    shrinker->stopped = answer == SHRINK_STOP;
    if (answer != SHRINK_ACCEPT) {
        program_free(&candidate);
        return false;
    }
    program_free(shrinker->program);
    *shrinker->program = candidate;
    shrinker->accepted++;
    return true;
}

static Program draft_of(const Program *program) {
    Program draft;
    program_copy(&draft, program);
    return draft;
}

/* These that take a draft free it. */
static bool try_as_it_is(Shrinker *shrinker, Program draft) {
    bool accepted = offer(shrinker, &draft);
    program_free(&draft);
    return accepted;
}

static bool is_short(const Program *program) {
    return program->step_count * validate_cost(program).steps < MOST_STEPS_CHECKED;
}

static size_t count_accesses(const Program *program) {
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++)
        count += action_is_access(program->steps[i].action);
    return count;
}

static bool try_repaired(Shrinker *shrinker, Program draft, uint64_t seed) {
    const Capabilities *capabilities = shrinker->options->capabilities;
    if (validate_program(&draft, NULL) && is_short(&draft))
        repair(&draft, capabilities, capabilities_gl_config(capabilities, shrinker->program), seed);
    edit_remove_unused_timelines(&draft);
    return try_as_it_is(shrinker, draft);
}

typedef enum {
    REPAIR_BARE,  /* removes only what has become illegal, in case the rest is what fails */
    REPAIR_PRUNE, /* and the synchronization that is no longer needed */
    REPAIR_SWEEP, /* and the objects too */
} RepairMode;

static bool try_with_mode(Shrinker *shrinker, Program draft, RepairMode mode) {
    Program repaired = draft_of(&draft);
    bool legal = !shrinker->stopped && edit_remove_broken_steps(&repaired);
    bool lost_access = count_accesses(&repaired) < count_accesses(&draft);
    if (legal && mode >= REPAIR_PRUNE && is_short(&repaired))
        repair_prune(&repaired);
    if (legal && mode == REPAIR_SWEEP)
        edit_remove_unused_objects(&repaired);
    if (mode != REPAIR_BARE)
        edit_remove_unused_timelines(&repaired);
    bool accepted = legal && offer(shrinker, &repaired);
    program_free(&repaired);
    /* What was cut may have ordered two others, which a shorter way can do as well. */
    if (!accepted && legal && lost_access && mode == REPAIR_PRUNE)
        return try_repaired(shrinker, draft, 0);
    program_free(&draft);
    return accepted;
}

/* The steps that shrinking chooses among. Synchronization follows from them. */
static bool is_work(const Step *step) {
    return action_is_access(step->action) || actions[step->action].verb == VERB_STALL;
}

static bool is_suspect(const Shrinker *shrinker, size_t index) {
    for (size_t i = 0; i < MAX_SUSPECT_STEPS; i++)
        if (shrinker->options->suspects[i] == index + 1)
            return true;
    return false;
}

static bool leads_to_suspect(const Shrinker *shrinker, size_t index) {
    const Program *program = shrinker->program;
    for (size_t i = 0; i < MAX_SUSPECT_STEPS; i++) {
        uint32_t number = shrinker->options->suspects[i];
        if (number > index && number <= program->step_count &&
            step_conflicts(&program->steps[index], &program->steps[number - 1]))
            return true;
    }
    return false;
}

/* A frame goes as a whole, with its first plane. */
static void keep_objects(Program *draft, const bool *kept) {
    for (uint32_t i = (uint32_t)draft->object_count; i-- > 0;)
        if (!kept[i] && i < draft->object_count && !draft->objects[i].plane)
            edit_remove_object(draft, i);
}

/* The objects of the chains that the suspects are in, or all if no suspect has an object. */
static void mark_suspect_chains(const Shrinker *shrinker, bool *marked) {
    const Program *program = shrinker->program;
    bool any = false;
    for (size_t i = 0; i < program->step_count; i++)
        for (uint32_t object = 0; is_suspect(shrinker, i) && object < program->object_count;
             object++)
            any |= marked[object] |= step_touches(&program->steps[i], object);
    for (uint32_t object = 0; !any && object < program->object_count; object++)
        marked[object] = true;
    edit_mark_chains(program, marked);
}

/* Only the suspects; then with the accesses that led to them; then with the earlier steps of their
 * chains; then with all of those chains; then with all earlier steps. */
static void follow_suspects(Shrinker *shrinker) {
    enum { SUSPECTS, LEADS, EARLIER_IN_CHAINS, CHAINS, EARLIER, REACH_COUNT };
    const uint32_t *suspects = shrinker->options->suspects;
    size_t last = MAX(suspects[0], MAX(suspects[1], suspects[2]));
    bool in_chains[MAX_OBJECTS] = {0};
    mark_suspect_chains(shrinker, in_chains);
    for (int reach = 0; last && reach < REACH_COUNT; reach++) {
        Program draft = draft_of(shrinker->program);
        size_t kept = 0;
        for (size_t i = 0; i < draft.step_count; i++) {
            const Step *step = &draft.steps[i];
            if (!action_is_access(step->action) || is_suspect(shrinker, i) || reach == CHAINS ||
                (reach == LEADS && leads_to_suspect(shrinker, i)) || (reach > LEADS && i < last))
                draft.steps[kept++] = *step;
        }
        draft.step_count = kept;
        if (reach != EARLIER)
            keep_objects(&draft, in_chains);
        if (try_with_mode(shrinker, draft, REPAIR_SWEEP))
            return;
    }
}

/* Gives each object the number of its chain, from 1, and returns how many there are. */
static size_t number_chains(const Program *program, size_t *chain_of) {
    bool marked[MAX_OBJECTS] = {0};
    size_t count = 0;
    memset(chain_of, 0, MAX_OBJECTS * sizeof *chain_of);
    for (size_t first = 0; first < program->object_count; first++) {
        if (marked[first])
            continue;
        marked[first] = true;
        edit_mark_chains(program, marked);
        count++;
        for (size_t i = first; i < program->object_count; i++)
            chain_of[i] = marked[i] && !chain_of[i] ? count : chain_of[i];
    }
    return count;
}

/* A crash in the background names no step, so a wide program is halved until one chain is left. */
static void shrink_chains(Shrinker *shrinker) {
    size_t chain_of[MAX_OBJECTS];
    for (bool accepted = true; accepted && shrinker->program->step_count > MOST_NARROW_STEPS;) {
        size_t count = number_chains(shrinker->program, chain_of);
        accepted = false;
        for (int half = 0; half < 2 && count > 1 && !accepted; half++) {
            Program draft = draft_of(shrinker->program);
            bool in_half[MAX_OBJECTS] = {0};
            for (size_t i = 0; i < draft.object_count; i++)
                in_half[i] = (chain_of[i] > count / 2) == half;
            keep_objects(&draft, in_half);
            accepted = try_with_mode(shrinker, draft, REPAIR_SWEEP);
        }
    }
}

static void shrink_blocks(Shrinker *shrinker) {
    for (size_t i = 0; i < shrinker->program->step_count && !shrinker->stopped;) {
        const Step *step = &shrinker->program->steps[i];
        bool accepted = false;
        if (step->action == ACTION_REPEAT) {
            uint32_t rounds = step->amount;
            const uint32_t fewer[] = {2, rounds / 2, rounds - (rounds + 7) / 8};
            Program draft = draft_of(shrinker->program);
            edit_remove_block(&draft, i);
            accepted = try_with_mode(shrinker, draft, REPAIR_BARE);
            for (size_t j = 0; j < COUNT_OF(fewer) && !accepted; j++) {
                draft = draft_of(shrinker->program);
                draft.steps[i].amount = fewer[j];
                accepted = try_as_it_is(shrinker, draft);
            }
        }
        i += !accepted;
    }
}

static bool is_removable(const Step *step, RepairMode mode) {
    return mode == REPAIR_BARE ? !action_is_block_mark(step->action) : is_work(step);
}

static size_t count_removable(const Program *program, RepairMode mode) {
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++)
        count += is_removable(&program->steps[i], mode);
    return count;
}

/* Removes runs of steps, from the end, that halve in length down to one. */
static void shrink_steps(Shrinker *shrinker, RepairMode mode) {
    for (size_t length = count_removable(shrinker->program, mode); length; length /= 2) {
        for (size_t end = count_removable(shrinker->program, mode); end && !shrinker->stopped;) {
            size_t start = end - MIN(end, length);
            Program draft = draft_of(shrinker->program);
            size_t kept = 0;
            for (size_t i = 0, rank = 0; i < draft.step_count; i++) {
                bool removable = is_removable(&draft.steps[i], mode);
                if (!removable || rank < start || rank >= end)
                    draft.steps[kept++] = draft.steps[i];
                rank += removable;
            }
            draft.step_count = kept;
            try_with_mode(shrinker, draft, mode);
            end = MIN(start, count_removable(shrinker->program, mode));
        }
    }
}

/* Another way of ordering the same accesses may take fewer steps. */
static void shrink_synchronization(Shrinker *shrinker) {
    for (uint64_t seed = 0; seed < REPAIR_SEEDS && is_short(shrinker->program); seed++) {
        Program draft = draft_of(shrinker->program);
        for (size_t i = draft.step_count; i-- > 0;)
            if (action_is_synchronization(draft.steps[i].action))
                program_remove_step(&draft, i);
        try_repaired(shrinker, draft, seed);
    }
}

static void shrink_objects(Shrinker *shrinker) {
    Program draft = draft_of(shrinker->program);
    edit_remove_unused_objects(&draft);
    try_with_mode(shrinker, draft, REPAIR_PRUNE);
    for (uint32_t i = (uint32_t)shrinker->program->object_count; i-- > 0 && !shrinker->stopped;) {
        if (i >= shrinker->program->object_count)
            continue;
        draft = draft_of(shrinker->program);
        edit_remove_object(&draft, i);
        try_with_mode(shrinker, draft, REPAIR_BARE);
    }
}

/* All objects at once, since a step can use only those that its API has; and then each alone. */
static void shrink_sharing(Shrinker *shrinker) {
    for (uint32_t only = 0; only <= shrinker->program->object_count; only++) {
        for (Api api = API_HOST + 1; api < API_COUNT; api++) {
            Program draft = draft_of(shrinker->program);
            for (uint32_t i = 0; i < draft.object_count; i++)
                if (!only || i + 1 == only)
                    edit_unshare(&draft, i, api);
            try_with_mode(shrinker, draft, REPAIR_PRUNE);
        }
    }
    for (uint32_t i = 0; i < shrinker->program->object_count; i++) {
        Program draft = draft_of(shrinker->program);
        draft.objects[i].access = ACCESS_READ_WRITE;
        try_as_it_is(shrinker, draft);
    }
}

/* An API may be there only to make an access that any other could make. */
static void shrink_apis(Shrinker *shrinker) {
    const Program *program = shrinker->program;
    for (size_t from = 0; from < program->timeline_count; from++) {
        for (size_t to = HOST_TIMELINE + 1; MAX(from, to) < program->timeline_count; to++) {
            Api api = program->timelines[to].api;
            if (api == program->timelines[from].api)
                continue;
            Program draft = draft_of(program);
            edit_translate_timeline(&draft, (uint8_t)from, (uint8_t)to);
            for (uint32_t i = 0; i < draft.object_count; i++)
                edit_unshare(&draft, i, api);
            if (count_accesses(&draft) == count_accesses(program))
                try_with_mode(shrinker, draft, REPAIR_BARE);
            else
                program_free(&draft);
        }
    }
}

static void shrink_layouts(Shrinker *shrinker) {
    for (size_t i = shrinker->program->view_count; i-- > 0;) {
        Program draft = draft_of(shrinker->program);
        edit_remove_view(&draft, i);
        if (try_as_it_is(shrinker, draft))
            continue;
        draft = draft_of(shrinker->program);
        edit_crop_view(&draft, i);
        try_as_it_is(shrinker, draft);
    }
    for (uint32_t i = 0; i < shrinker->program->object_count; i++) {
        for (Simplification how = 0; how < PLAIN_COUNT; how++) {
            Program draft = draft_of(shrinker->program);
            edit_simplify_layout(&draft, i, how);
            try_as_it_is(shrinker, draft);
        }
        for (unsigned left = shrinker->program->objects[i].setup; left; left &= left - 1) {
            Program draft = draft_of(shrinker->program);
            draft.objects[i].setup &= (uint8_t) ~(1U << __builtin_ctz(left));
            try_as_it_is(shrinker, draft);
        }
    }
}

static bool merge_timeline(Shrinker *shrinker, uint8_t from) {
    const Program *program = shrinker->program;
    for (uint8_t to = HOST_TIMELINE + 1; to < (uint8_t)program->timeline_count; to++) {
        if (to == from || program->timelines[to].api != program->timelines[from].api)
            continue;
        Program draft = draft_of(program);
        edit_merge_timeline(&draft, from, to);
        edit_remove_unused_timelines(&draft);
        if (try_with_mode(shrinker, draft_of(&draft), REPAIR_PRUNE)) {
            program_free(&draft);
            return true;
        }
        if (try_with_mode(shrinker, draft, REPAIR_BARE))
            return true;
    }
    return false;
}

static void shrink_timelines(Shrinker *shrinker) {
    Program draft = draft_of(shrinker->program);
    edit_remove_unused_timelines(&draft);
    try_as_it_is(shrinker, draft);
    for (size_t i = shrinker->program->timeline_count; --i > HOST_TIMELINE;) {
        if (i >= shrinker->program->timeline_count || merge_timeline(shrinker, (uint8_t)i))
            continue;
        draft = draft_of(shrinker->program);
        draft.timelines[i].kind = QUEUE_PLAIN;
        try_as_it_is(shrinker, draft);
        draft = draft_of(shrinker->program);
        draft.timelines[i].context = 0;
        try_as_it_is(shrinker, draft);
    }
}

static void shrink_threads(Shrinker *shrinker) {
    Program draft = draft_of(shrinker->program);
    for (int thread = 1; thread < MAX_THREADS; thread++)
        edit_merge_thread(&draft, (uint8_t)thread);
    try_as_it_is(shrinker, draft);
    for (int thread = 1; thread < MAX_THREADS; thread++) {
        draft = draft_of(shrinker->program);
        edit_merge_thread(&draft, (uint8_t)thread);
        try_as_it_is(shrinker, draft);
    }
}

static void try_step(Shrinker *shrinker, size_t index, Step plainer) {
    Program draft = draft_of(shrinker->program);
    draft.steps[index] = plainer;
    try_as_it_is(shrinker, draft);
}

static void shrink_extras(Shrinker *shrinker) {
    Program fresh = draft_of(shrinker->program);
    fresh.keeps_objects = false;
    try_as_it_is(shrinker, fresh);
    Program strict = draft_of(shrinker->program);
    strict.excuses_misreads = false;
    try_as_it_is(shrinker, strict);
    Program core = draft_of(shrinker->program);
    core.profile = PROFILE_CORE;
    core.compatibility = false;
    try_as_it_is(shrinker, core);
    for (size_t i = 0; i < shrinker->program->step_count; i++) {
        Step step = shrinker->program->steps[i];
        if (step.breach) {
            step.breach = BREACH_NONE;
            try_step(shrinker, i, step);
        }
        step = shrinker->program->steps[i];
        if (step.churn) {
            step.churn = CHURN_NONE;
            try_step(shrinker, i, step);
        }
        step = shrinker->program->steps[i];
        if (step.with_next) {
            step.with_next = false;
            try_step(shrinker, i, step);
        }
        step = shrinker->program->steps[i];
        if (step.excess) {
            step.excess = EXCESS_NONE;
            try_step(shrinker, i, step);
        }
    }
}

/* The same cut to steps from `first` up to `end`, for as long as it is accepted. */
static void trim_steps(Shrinker *shrinker, size_t first, size_t end) {
    for (Trim trim = 0; trim < TRIM_COUNT && !shrinker->stopped;) {
        Program draft = draft_of(shrinker->program);
        for (size_t i = first; i < end; i++)
            edit_trim_regions(&draft, i, trim);
        trim += !try_as_it_is(shrinker, draft);
    }
}

static void crop_objects(Shrinker *shrinker, uint32_t first, uint32_t end) {
    for (Crop crop = 0; crop < CROP_COUNT && !shrinker->stopped;) {
        Program draft = draft_of(shrinker->program);
        for (uint32_t i = first; i < end; i++)
            edit_crop_object(&draft, i, crop);
        crop += !try_as_it_is(shrinker, draft);
    }
}

static void shrink_geometry(Shrinker *shrinker) {
    size_t steps = shrinker->program->step_count;
    uint32_t objects = (uint32_t)shrinker->program->object_count;
    trim_steps(shrinker, 0, steps);
    for (size_t i = 0; i < steps; i++)
        trim_steps(shrinker, i, i + 1);
    crop_objects(shrinker, 0, objects);
    for (uint32_t i = 0; i < objects; i++)
        crop_objects(shrinker, i, i + 1);
}

bool shrink(Program *program, const ShrinkOptions *options) {
    Shrinker shrinker = {program, options};
    follow_suspects(&shrinker);
    shrink_chains(&shrinker);
    for (uint64_t before = UINT64_MAX; shrinker.accepted != before && !shrinker.stopped;) {
        before = shrinker.accepted;
        shrink_blocks(&shrinker);
        shrink_threads(&shrinker);
        shrink_steps(&shrinker, REPAIR_PRUNE);
        shrink_objects(&shrinker);
        shrink_sharing(&shrinker);
        shrink_timelines(&shrinker);
        shrink_steps(&shrinker, REPAIR_BARE);
        shrink_synchronization(&shrinker);
        shrink_apis(&shrinker);
        shrink_extras(&shrinker);
        shrink_layouts(&shrinker);
        shrink_geometry(&shrinker);
    }
    free(shrinker.offered.items);
    return !shrinker.stopped;
}
