#include "generator/access.h"

#include "base/memory.h"
#include "program/frames.h"
#include "program/validate.h"

#include <string.h>

enum { TRIES = 16 };

/* A length from 1 to `limit`, with a liking for both ends and for powers of two and their
 * neighbours, where drivers switch between fast and slow paths. */
static uint32_t choose_length(Random *random, uint32_t limit) {
    switch (random_below(random, 8)) {
    case 0:
    case 1:
    case 2:
        return limit;
    case 3:
        return random_between(random, 1, MIN(limit, 4));
    case 4:
        return limit - random_below(random, MIN(limit, 4));
    case 5: {
        uint32_t power = 1U << random_below(random, 32 - (unsigned)__builtin_clz(limit));
        uint32_t near = power + random_below(random, 3) - 1;
        return MIN(limit, MAX(near, 1));
    }
    default:
        return random_between(random, 1, limit);
    }
}

/* A multiple of `unit` from 0 to `slack`. */
static uint32_t choose_start(Random *random, uint32_t slack, uint32_t unit) {
    uint32_t units = slack / unit;
    return random_one_in(random, 3) ? 0 : (choose_length(random, units + 1) - 1) * unit;
}

static void place(Random *random, const Object *object, uint32_t unit, Region *region) {
    region->x = choose_start(random, object->width - region->width, unit);
    region->y = choose_start(random, object->height - region->height, 1);
}

/* Source and target are the same kind of object, or the step has only one of them. */
static bool shape_alike(const Draft *draft, Step *step) {
    Random *random = draft->random;
    const Object *target = &draft->program->objects[step_subject(step).object];
    const Object *source =
        step_has_source(step) ? &draft->program->objects[step->source.object] : target;
    uint32_t unit = MAX(step_vector_size(step), 1);
    uint32_t width = MIN(source->width, target->width) / unit;
    bool one_object = source == target && step_has_source(step) && step_has_target(step);
    bool in_place = one_object && actions[step->action].verb == VERB_LAUNCH &&
                    (action_has(step->action, TRAIT_IN_PLACE) || !random_one_in(random, 4));
    if (one_object && !in_place && (target->height == 1 || random_one_in(random, 2)))
        width /= 2;
    if (!width)
        return false;
    Region shape = {.width = choose_length(random, width) * unit,
                    .height = choose_length(random, MIN(source->height, target->height))};
    if (step_has_source(step)) {
        shape.object = step->source.object;
        place(random, source, unit, &shape);
        step->source = shape;
    }
    if (step_has_target(step)) {
        shape.object = step->target.object;
        if (!in_place)
            place(random, target, unit, &shape);
        step->target = shape;
    }
    return !one_object || in_place || !region_overlaps(step->source, step->target);
}

static bool shape_transfer(const Draft *draft, Region *in_buffer, Region *in_image) {
    const Object *buffer = &draft->program->objects[in_buffer->object];
    const Object *image = &draft->program->objects[in_image->object];
    uint32_t texels = buffer->width / object_texel_size(image);
    if (!texels)
        return false;
    in_image->width = choose_length(draft->random, MIN(image->width, texels));
    uint32_t rows = texels / MAX(in_image->width, 1);
    in_image->height = choose_length(draft->random, MIN(image->height, rows));
    in_buffer->width = (uint32_t)region_size(draft->program, *in_image);
    in_buffer->height = 1;
    place(draft->random, image, 1, in_image);
    place(draft->random, buffer, formats[image->format].channel_size, in_buffer);
    return true;
}

/* Drivers keep special paths for all zeros, all ones and repeated bytes. */
static void choose_literal(const Draft *draft, Step *step) {
    static const uint8_t bytes[] = {0x00, 0xff, 0x80, 0x7f, 0x01};
    uint32_t unit = action_has(step->action, TRAIT_UNIFORM) ? step_unit_size(draft->program, step)
                                                            : MAX_TEXEL_SIZE;
    uint32_t size = 1U << random_below(draft->random, 5);
    step->literal_size = (uint8_t)MIN(unit, size);
    for (size_t i = 0; i < step->literal_size; i++)
        step->literal[i] = bytes[random_below(draft->random, COUNT_OF(bytes))];
}

static void choose_data(const Draft *draft, Step *step) {
    Random *random = draft->random;
    Verb verb = actions[step->action].verb;
    if (verb == VERB_FILL && random_one_in(random, 8)) {
        choose_literal(draft, step);
    } else if (verb == VERB_FILL) {
        step->amount = random_below(random, 1000000);
    } else if (step->number == NUMBER_FLOAT) {
        step->amount = random_between(random, 1, 255);
    } else if (verb == VERB_LAUNCH) {
        step->kernel = (Kernel)random_below(random, KERNEL_COUNT);
        /* Odd, so that it changes an element of any width. */
        step->amount = random_below(random, random_one_in(random, 2) ? 256 : UINT32_MAX) | 1U;
    }
}

static void choose_type(Random *random, Step *step) {
    enum { SIZES = 4, WIDTHS = 5 };
    step->element =
        (uint8_t)(action_has(step->action, TRAIT_WORDS_ONLY) ? 4 : 1U << random_below(random, 3));
    if (step->action != CL_LAUNCH_BUFFER || !random_one_in(random, 3))
        return;
    uint32_t type = random_below(random, 2 * SIZES + 1);
    step->number = (Number)(type / SIZES);
    step->element = (uint8_t)(step->number == NUMBER_FLOAT ? sizeof(float) : 1U << type % SIZES);
    step->vector_log2 = (uint8_t)random_below(random, WIDTHS);
}

/* No end of a stream can be sure of holding two of its frames at once. */
static bool needs_two_frames(const Program *program, const Step *step) {
    const Object *source = &program->objects[step->source.object];
    const Object *target = &program->objects[step->target.object];
    return step_has_source(step) && step_has_target(step) && object_is_frame(source) &&
           object_is_frame(target) && source->stream == target->stream &&
           frame_of(program, step->source.object) != frame_of(program, step->target.object);
}

bool access_is_possible(const Draft *draft, const Step *step) {
    return validate_step(draft->program, step, NULL) && !needs_two_frames(draft->program, step) &&
           capabilities_allow_step(draft->capabilities, draft->flavour, draft->program, step);
}

static bool try_shape(const Draft *draft, Step *step) {
    const ActionInfo *info = &actions[step->action];
    *step = (Step){.action = step->action,
                   .timeline = step->timeline,
                   .source = {step_has_source(step) ? step->source.object : 0},
                   .target = {step_has_target(step) ? step->target.object : 0}};
    if (step_has_source(step) && step->source.object == step->target.object &&
        action_has(step->action, TRAIT_TWO_OBJECTS))
        return false;
    if (step_has_element(step))
        choose_type(draft->random, step);
    bool shaped = false;
    if (info->source == KIND_BUFFER && info->target == KIND_IMAGE)
        shaped = shape_transfer(draft, &step->source, &step->target);
    else if (info->source == KIND_IMAGE && info->target == KIND_BUFFER)
        shaped = shape_transfer(draft, &step->target, &step->source);
    else
        shaped = shape_alike(draft, step);
    choose_data(draft, step);
    return shaped && access_is_possible(draft, step);
}

bool access_reshape(const Draft *draft, Step *step) {
    for (int try = 0; try < TRIES / 4; try++) {
        Step shaped = *step;
        if (try_shape(draft, &shaped)) {
            *step = shaped;
            return true;
        }
    }
    return false;
}

static uint8_t choose_timeline(const Draft *draft, const Object *object) {
    uint32_t able = 0;
    for (size_t i = 0; i < draft->program->timeline_count; i++)
        able |= (uint32_t)program_reaches(draft->program, (uint8_t)i, object) << i;
    /* A stream's consumer has fewer steps to choose from, and is the reason for the stream. */
    if (object_is_frame(object) && random_one_in(draft->random, 2))
        return draft->program->streams[object->stream].consumer;
    /* Host steps on a persistent mapping call no driver, so they get a small share. */
    if (object_has(object, BRIDGE_CL_HOST) && !random_one_in(draft->random, 3))
        able &= ~(1U << HOST_TIMELINE);
    return (uint8_t)random_bit(draft->random, able);
}

/* Keeps one of a stream of candidates, each as likely as its weight. */
static bool keep(Random *random, uint32_t *total, uint32_t weight) {
    *total += weight;
    return random_below(random, *total) < weight;
}

/* Copies and kernels carry data on, which is what makes histories long. */
static uint32_t action_weight(const Draft *draft, Action action) {
    enum { FAVOURED_WEIGHT = 24 };
    if (action_set_has(&draft->capabilities->favoured, action))
        return FAVOURED_WEIGHT;
    /* A map makes the host wait, which no race survives. */
    if (action_has(action, TRAIT_MAPS))
        return 1;
    return actions[action].source != KIND_NONE && actions[action].target != KIND_NONE ? 3 : 2;
}

static Action choose_action(const Draft *draft, Api api, BridgeSet shared, Kind source,
                            Kind target) {
    /* These would only be refused; and repair joins launches. */
    unsigned unwanted = TRAIT_WITH_NEXT |
                        (draft->program->profile == PROFILE_ES ? TRAIT_DESKTOP : 0) |
                        (shared & (ONLY(CL_HOST) | ONLY(OPAQUE_FD)) ? TRAIT_MAPS : 0);
    Action chosen = ACTION_COUNT;
    uint32_t total = 0;
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        Action action = (Action)row;
        const ActionInfo *info = &actions[action];
        if (info->api == api && action_is_access(action) &&
            (source == KIND_ANY || info->source == source) &&
            (target == KIND_ANY || info->target == target) && !action_has(action, unwanted) &&
            draft_has(draft, info->needs) &&
            !action_set_has(&draft->capabilities->withheld, action) &&
            (info->bridges ? info->bridges & shared
                           : api != API_GL || shared != ONLY(EGL_STREAM)) &&
            keep(draft->random, &total, action_weight(draft, action)))
            chosen = action;
    }
    return chosen;
}

static bool choose_partner(const Draft *draft, const Step *step, const Object *first, Kind kind,
                           uint32_t *partner) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < draft->program->object_count; i++) {
        const Object *object = &draft->program->objects[i];
        bool images = kind == KIND_IMAGE && first->kind == KIND_IMAGE;
        if (object->kind != kind || (action_has(step->action, TRAIT_IN_PLACE) && object != first) ||
            !program_reaches(draft->program, step->timeline, object) ||
            (images && object_texel_size(object) != object_texel_size(first)) ||
            (images && action_has(step->action, TRAIT_SAME_FORMAT) &&
             object->format != first->format))
            continue;
        if (keep(draft->random, &total, object == first ? 1 : 2))
            *partner = i;
    }
    return total > 0;
}

static bool try_access(const Draft *draft, uint32_t index, Step *step) {
    const Object *object = &draft->program->objects[index];
    bool reads = random_one_in(draft->random, 2);
    *step =
        (Step){.timeline = choose_timeline(draft, object), .source = {index}, .target = {index}};
    step->action =
        choose_action(draft, draft->program->timelines[step->timeline].api, object->bridges,
                      reads ? object->kind : KIND_ANY, reads ? KIND_ANY : object->kind);
    if (step->action == ACTION_COUNT)
        return false;
    Kind other = reads ? actions[step->action].target : actions[step->action].source;
    return (other == KIND_NONE ||
            choose_partner(draft, step, object, other,
                           reads ? &step->target.object : &step->source.object)) &&
           try_shape(draft, step);
}

/* Shared objects are the point, so they are chosen more often. */
static uint32_t choose_object(const Draft *draft) {
    uint32_t chosen = 0;
    uint32_t total = 0;
    for (uint32_t i = 0; i < draft->program->object_count; i++)
        if (keep(draft->random, &total, draft->program->objects[i].bridges ? 3 : 1))
            chosen = i;
    return chosen;
}

bool access_choose(const Draft *draft, uint32_t object, Step *step) {
    for (int try = 0; try < TRIES && draft->program->object_count; try++)
        if (try_access(draft, object == ANY_OBJECT ? choose_object(draft) : object, step))
            return true;
    return false;
}

bool access_reassign(const Draft *draft, Step *step) {
    const Program *program = draft->program;
    for (int try = 0; try < TRIES; try++) {
        Step moved = *step;
        moved.timeline = choose_timeline(draft, &program->objects[step_subject(step).object]);
        moved.action = choose_action(draft, program->timelines[moved.timeline].api,
                                     step_bridges(program, step), actions[step->action].source,
                                     actions[step->action].target);
        if (moved.action != ACTION_COUNT && try_shape(draft, &moved)) {
            *step = moved;
            return true;
        }
    }
    return false;
}

bool access_choose_twin(const Draft *draft, const Step *first, Step *twin) {
    const Object *objects = draft->program->objects;
    *twin = *first;
    if (first->action != CL_LAUNCH_BUFFER || first->source.object == first->target.object ||
        random_one_in(draft->random, 2))
        return false;
    for (int try = 0; try < TRIES / 4; try++) {
        choose_partner(draft, first, &objects[first->source.object], KIND_BUFFER,
                       &twin->target.object);
        const Object *target = &objects[twin->target.object];
        if (step_touches(first, twin->target.object) || target->width < twin->target.width)
            continue;
        place(draft->random, target, step_vector_size(first), &twin->target);
        twin->amount = first->amount + random_between(draft->random, 1, 4);
        return access_is_possible(draft, twin);
    }
    return false;
}
