#include "generator/declare.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

void declare_check_mode(const Draft *draft) {
    /* Witnesses find more and name the step, but each kind can hide a bug that another shows. */
    static const struct {
        CheckMode check;
        WitnessDensity witnesses;
    } mix[] = {
        {CHECK_STEP, WITNESS_NORMAL}, {CHECK_STEP, WITNESS_NORMAL}, {CHECK_STEP, WITNESS_NORMAL},
        {CHECK_STEP, WITNESS_DENSE},  {CHECK_STEP, WITNESS_DENSE},  {CHECK_STEP, WITNESS_SPARSE},
        {CHECK_END, WITNESS_NORMAL},  {CHECK_END, WITNESS_NORMAL},
    };
    size_t chosen = random_below(draft->random, COUNT_OF(mix));
    draft->program->check = mix[chosen].check;
    draft->program->witnesses = mix[chosen].witnesses;
}

static uint32_t timelines_of(const Program *program, Api api) {
    uint32_t set = 0;
    for (size_t i = 0; i < program->timeline_count; i++)
        set |= (uint32_t)(program->timelines[i].api == api) << i;
    return set;
}

uint8_t declare_timeline(const Draft *draft, Api api, uint8_t context) {
    Program *program = draft->program;
    if (__builtin_popcount(timelines_of(program, api)) >= MAX_GENERATED_TIMELINES ||
        program->timeline_count == MAX_TIMELINES)
        return NO_TIMELINE;
    uint32_t taken = 0;
    for (size_t i = 0; i < program->timeline_count; i++)
        if (program->timelines[i].api == api && program->timelines[i].number < 32)
            taken |= 1U << program->timelines[i].number;
    return program_add_timeline(program, (Timeline){api, (uint8_t)__builtin_ctz(~taken), context});
}

BridgeSet declare_timelines(const Draft *draft) {
    Random *random = draft->random;
    BridgeSet usable = draft->capabilities->bridges;
    BridgeSet chosen = 1U << random_bit(random, usable);
    while (random_one_in(random, 4))
        chosen |= 1U << random_bit(random, usable);
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (!(bridge_set_apis(chosen) >> api & 1U))
            continue;
        uint32_t count = random_between(random, 1, api == API_GL ? 2 : 3);
        if (api == API_GL && bridge_set_has(chosen, BRIDGE_GL_GL))
            count++;
        /* A second context splits the timelines, leaving fewer to race, so it is the exception. */
        bool split = random_one_in(random, 4);
        for (uint32_t i = 0; i < count; i++)
            declare_timeline(draft, api, split && i && i == count - 1);
    }
    return chosen;
}

/* Around a power of two as often as not: that is where tiles, pages and vectors end. */
static uint32_t choose_extent(Random *random, uint32_t usual_bits, uint32_t rare_bits) {
    uint32_t bits = random_one_in(random, 32)  ? random_between(random, usual_bits, rare_bits)
                    : random_one_in(random, 8) ? random_between(random, 0, usual_bits)
                                               : random_between(random, usual_bits / 2, usual_bits);
    uint32_t power = 1U << bits;
    switch (random_below(random, 6)) {
    case 0:
        return power + 1;
    case 1:
        return MAX(power - 1, 1);
    case 2:
    case 3:
        return power;
    default:
        return random_between(random, power / 2 + 1, power);
    }
}

/* Images meet only if their formats agree, so most take the format of an earlier one. */
static Format choose_format(const Draft *draft, FormatSet possible) {
    FormatSet present = 0;
    for (size_t i = 0; i < draft->program->object_count; i++)
        if (draft->program->objects[i].kind == KIND_IMAGE)
            present |= (FormatSet)1 << draft->program->objects[i].format;
    if (present & possible && !random_one_in(draft->random, 4))
        possible &= present;
    return (Format)random_bit(draft->random, possible);
}

bool declare_shape(const Draft *draft, Object *object) {
    const Capabilities *capabilities = draft->capabilities;
    uint32_t limit = capabilities->max_storage_size;
    for (Api api = API_GL; api < API_COUNT; api++)
        if (object->home[api] != NO_TIMELINE)
            limit =
                MIN(limit, object->kind == KIND_IMAGE ? capabilities->apis[api].max_image_side
                                                      : capabilities->apis[api].max_buffer_size);
    if (object->kind == KIND_BUFFER) {
        uint32_t size = choose_extent(draft->random, 13, 18);
        object->width = MIN(size, limit);
        return true;
    }
    FormatSet possible = capabilities_formats(capabilities, object);
    if (!possible)
        return false;
    object->format = choose_format(draft, possible);
    uint32_t width = choose_extent(draft->random, 6, 8);
    uint32_t height = choose_extent(draft->random, 5, 8);
    object->width = MIN(width, limit);
    object->height = MIN(height, limit);
    return true;
}

uint32_t declare_renamed(Program *program, Object object) {
    bool taken = true;
    for (unsigned number = 0; taken; number++) {
        memset(object.name, 0, sizeof object.name);
        snprintf(object.name, sizeof object.name, "%c%u", object.kind == KIND_IMAGE ? 't' : 'b',
                 number);
        taken = false;
        for (size_t i = 0; i < program->object_count; i++)
            taken |= strcmp(program->objects[i].name, object.name) == 0;
    }
    return program_add_object(program, &object);
}

static bool choose_home(const Draft *draft, Api api, Object *object) {
    uint32_t candidates = timelines_of(draft->program, api);
    object->home[api] = candidates ? (uint8_t)random_bit(draft->random, candidates)
                                   : declare_timeline(draft, api, 0);
    return object->home[api] != NO_TIMELINE;
}

static bool has_two_share_groups(const Program *program) {
    unsigned groups = 0;
    for (size_t i = 0; i < program->timeline_count; i++)
        if (program->timelines[i].api == API_GL)
            groups |= 1U << program->timelines[i].context;
    return __builtin_popcount(groups) > 1;
}

bool declare_object(const Draft *draft, BridgeSet shared) {
    Program *program = draft->program;
    Random *random = draft->random;
    if (program->object_count >= MAX_GENERATED_OBJECTS || (!shared && program->timeline_count < 2))
        return false;
    Object object = object_blank(random_one_in(random, shared ? 2 : 3) ? KIND_BUFFER : KIND_IMAGE);
    if (shared) {
        Bridge bridge = random_bit(random, shared);
        object.bridges = 1U << bridge;
        object.kind = bridges[bridge].images ? object.kind : KIND_BUFFER;
        object.egl_image = bridge == BRIDGE_GL_GL && object.kind == KIND_IMAGE &&
                           draft->capabilities->egl_image_formats &&
                           has_two_share_groups(program) && !random_one_in(random, 4);
        if (!choose_home(draft, API_GL, &object) ||
            !choose_home(draft, bridges[bridge].guest, &object))
            return false;
    } else {
        uint8_t home = (uint8_t)random_between(random, 1, (uint32_t)program->timeline_count - 1);
        object.home[program->timelines[home].api] = home;
    }
    if (!declare_shape(draft, &object))
        return false;
    declare_renamed(program, object);
    return true;
}
