#include "generator/access.h"

#include "base/memory.h"
#include "generator/layers.h"
#include "generator/layout.h"
#include "program/frames.h"
#include "program/shader_inputs.h"
#include "program/surface.h"
#include "program/validate.h"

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

/* Moves a shape to somewhere in `all`, the whole of a surface. */
static Region place(Random *random, Region all, uint32_t unit, Region shape) {
    Region region = all;
    region.width = shape.width;
    region.height = shape.height;
    region.pitch = shape.pitch;
    region.x = choose_start(random, all.width - (uint32_t)region_span(shape), unit);
    region.y = shape.pitch ? 0 : choose_start(random, all.height - shape.height, 1);
    return region;
}

static bool is_within_one_surface(const Step *step) {
    return step_has_source(step) && step_has_target(step) &&
           region_equal(step->source, step->target);
}

/* These start from the whole of each operand's surface. In this one, source and target are of one
 * kind, or the step has only one of them. */
static bool shape_alike(const Draft *draft, Step *step) {
    Random *random = draft->random;
    Region target = step_subject(step);
    Region source = step_has_source(step) ? step->source : target;
    uint32_t unit = MAX(step_vector_size(step), 1);
    uint32_t width = MIN(source.width, target.width) / unit;
    bool one_surface = is_within_one_surface(step);
    bool in_place = one_surface && actions[step->action].verb == VERB_LAUNCH &&
                    (action_has(step->action, TRAIT_IN_PLACE) || !random_one_in(random, 4));
    if (one_surface && !in_place && (target.height == 1 || random_one_in(random, 2)))
        width /= 2;
    if (!width)
        return false;
    Region shape = {.width = choose_length(random, width) * unit,
                    .height = choose_length(random, MIN(source.height, target.height))};
    if (step_has_source(step))
        step->source = place(random, source, unit, shape);
    if (step_has_target(step))
        step->target = in_place ? step->source : place(random, target, unit, shape);
    return !one_surface || in_place || !region_overlaps(step->source, step->target);
}

/* Sizes of which one is a whole multiple of the other. */
static void choose_scaled(Random *random, uint32_t *source, uint32_t *target) {
    uint32_t *larger = random_one_in(random, 2) ? source : target;
    uint32_t *smaller = larger == source ? target : source;
    uint32_t factor = random_one_in(random, 2) ? 1 : random_between(random, 1, MIN(*larger, 4));
    *smaller = choose_length(random, MIN(*smaller, *larger / factor));
    *larger = *smaller * factor;
}

static bool shape_sampling(const Draft *draft, Step *step) {
    unsigned have = formats[region_surface(draft->program, step->source).format].channels;
    unsigned wanted = formats[region_surface(draft->program, step->target).format].channels;
    Region from = step->source;
    Region to = step->target;
    if (have < wanted)
        return false;
    choose_scaled(draft->random, &from.width, &to.width);
    choose_scaled(draft->random, &from.height, &to.height);
    step->source = place(draft->random, step->source, 1, from);
    step->target = place(draft->random, step->target, 1, to);
    step->channel = (uint8_t)random_between(draft->random, 0, have - wanted);
    return true;
}

static void unwrap(Region *rows) {
    if (region_wraps(*rows))
        rows->x -= rows->x % rows->pitch + rows->width - rows->pitch;
}

/* Rows of a buffer, or of two. Within one, each has a half. */
static bool shape_rows(const Draft *draft, Step *step) {
    enum { MOST_ROWS = 64 };
    Random *random = draft->random;
    Region *subject = step_has_target(step) ? &step->target : &step->source;
    bool one_surface = is_within_one_surface(step);
    Region source = step_has_source(step) ? step->source : step->target;
    Region target = *subject;
    uint32_t half = one_surface ? target.width / 2 : 0;
    if (one_surface)
        source.width = target.width = half;
    uint32_t room = MIN(source.width, target.width);
    if (!room)
        return false;
    Region shape = {.height = choose_length(random, MIN(room, MOST_ROWS))};
    shape.width = choose_length(random, room / MAX(shape.height, 1));
    shape.pitch = layout_choose_pitch(random, shape, target.width, 1);
    *subject = place(random, target, 1, shape);
    if (!step_has_target(step))
        return true;
    if (!one_surface)
        shape.pitch = layout_choose_pitch(random, shape, source.width, 1);
    if (step_has_source(step))
        step->source = place(random, source, 1, shape);
    (random_one_in(random, 2) ? &step->source : &step->target)->x += half;
    if (!one_surface)
        return true;
    unwrap(&step->source);
    unwrap(&step->target);
    return !region_overlaps(step->source, step->target);
}

static bool shape_transfer(const Draft *draft, bool has_rows, Region *in_buffer, Region *in_image) {
    Random *random = draft->random;
    Surface image = region_surface(draft->program, *in_image);
    uint32_t texels = in_buffer->width / image.texel;
    if (!texels)
        return false;
    Region shape = {.width = choose_length(random, MIN(image.width, texels))};
    shape.height = choose_length(random, MIN(image.height, texels / MAX(shape.width, 1)));
    *in_image = place(random, *in_image, 1, shape);
    shape.width *= image.texel;
    if (has_rows && random_one_in(random, 4))
        shape.pitch = layout_choose_pitch(random, shape, in_buffer->width, image.texel);
    else
        shape = (Region){.width = shape.width * shape.height, .height = 1};
    *in_buffer = place(random, *in_buffer, formats[image.format].channel_size, shape);
    return true;
}

static bool shape_uniforms(const Draft *draft, Step *step) {
    uint32_t windows = step->source.width / UNIFORM_WINDOW;
    step->source.width = UNIFORM_WINDOW;
    if (!windows || !shape_transfer(draft, false, &step->source, &step->target))
        return false;
    step->source.x += random_below(draft->random, windows) * UNIFORM_WINDOW;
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
    /* Seldom, since a later kernel makes anything of a value that could be either of two. */
    if (step_takes_excess(draft->program, step) && random_one_in(random, 6))
        step->excess = (Excess)random_between(random, EXCESS_QUARTER, EXCESS_MOST);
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
           capabilities_allow_step(draft->capabilities, draft->gl_config, draft->program, step);
}

/* Keeps the operand's object and view. False if that is not of the kind that the step takes. */
static bool choose_surface(const Draft *draft, uint8_t timeline, Kind kind, Region *operand) {
    *operand = kind ? layout_choose_surface(draft, timeline, *operand) : (Region){0};
    return !kind || region_surface(draft->program, *operand).kind == kind;
}

static bool try_shape(const Draft *draft, Step *step) {
    const ActionInfo *info = &actions[step->action];
    bool has_rows = action_has(step->action, TRAIT_ROWS);
    *step = (Step){.action = step->action,
                   .timeline = step->timeline,
                   .source = step->source,
                   .target = step->target};
    if (!choose_surface(draft, step->timeline, info->source, &step->source) ||
        !choose_surface(draft, step->timeline, info->target, &step->target))
        return false;
    if (step_has_source(step) && step->source.object == step->target.object &&
        action_has(step->action, TRAIT_TWO_OBJECTS))
        return false;
    if (step_has_element(step))
        choose_type(draft->random, step);
    bool shaped = false;
    if (action_has(step->action, TRAIT_RENEWS))
        shaped = true;
    else if (action_samples(step->action))
        shaped = shape_sampling(draft, step);
    else if (step->action == GL_DRAW_UNIFORMS)
        shaped = shape_uniforms(draft, step);
    else if (info->source == KIND_BUFFER && info->target == KIND_IMAGE)
        shaped = shape_transfer(draft, has_rows, &step->source, &step->target);
    else if (info->source == KIND_IMAGE && info->target == KIND_BUFFER)
        shaped = shape_transfer(draft, has_rows, &step->target, &step->source);
    else if (has_rows)
        shaped = shape_rows(draft, step);
    else
        shaped = shape_alike(draft, step);
    if (shaped)
        layers_choose(draft, step);
    choose_data(draft, step);
    /* Two layers of one image may have come to overlap. */
    bool overlaps = step->target.more_layers && step_has_source(step) &&
                    region_overlaps(step->source, step->target);
    return shaped && !overlaps && access_is_possible(draft, step);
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
    if (object_is(object, SHARING_HOST) && !object_is_imported(object) &&
        !random_one_in(draft->random, 3))
        able &= ~(1U << HOST_TIMELINE);
    return (uint8_t)random_bit(draft->random, able);
}

/* Copies and kernels carry data on, which is what makes histories long. */
static uint32_t action_weight(const Draft *draft, Action action) {
    enum { FAVOURED_WEIGHT = 24 };
    if (action_set_has(&draft->capabilities->favoured, action))
        return FAVOURED_WEIGHT;
    if (actions[action].weight)
        return actions[action].weight;
    /* Few races survive the host's wait for an operand, and a renewal is one more way to fill. */
    if (action_awaits_operands(action) || action_has(action, TRAIT_RENEWS))
        return WEIGHT_RARE;
    return actions[action].source && actions[action].target ? WEIGHT_COMMON : WEIGHT_USUAL;
}

static Action choose_action(const Draft *draft, Api api, BridgeSet shared, Kind source,
                            Kind target) {
    /* These would only be refused; and repair joins launches. */
    unsigned unwanted =
        TRAIT_WITH_NEXT | (draft->program->profile == PROFILE_ES ? TRAIT_DESKTOP : 0) |
        (shared & ~bridges_with(SHARING_RENEWABLE) || (shared && apis[api].compute) ? TRAIT_RENEWS
                                                                                    : 0);
    Action chosen = ACTION_COUNT;
    uint32_t total = 0;
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        Action action = (Action)row;
        const ActionInfo *info = &actions[action];
        if (info->api == api && action_is_access(action) &&
            (source == KIND_ANY || info->source == source) &&
            (target == KIND_ANY || info->target == target) && !action_has(action, unwanted) &&
            !(shared & bridges_with(SHARING_IMMUTABLE) && action_has(action, TRAIT_RESPECIFIES)) &&
            !(shared & action_unmappable(action)) && draft_has(draft, info->needs) &&
            !action_set_has(&draft->capabilities->withheld, action) &&
            (info->bridges ? info->bridges & shared
                           : apis[api].compute || shared != bridges_with(SHARING_FRAMES)) &&
            random_keeps(draft->random, &total, action_weight(draft, action)))
            chosen = action;
    }
    return chosen;
}

static bool choose_partner(const Draft *draft, const Step *step, Region first, Kind kind,
                           Region *partner) {
    const Program *program = draft->program;
    Surface own = region_surface(program, first);
    bool images = kind == KIND_IMAGE && own.kind == KIND_IMAGE;
    uint32_t total = 0;
    for (uint32_t i = 0; i < program->object_count; i++) {
        bool same = i == first.object;
        Region name = same ? first : layout_choose_name(draft, i, actions[step->action].api);
        Surface other = region_surface(program, name);
        if (other.kind != kind || (action_has(step->action, TRAIT_IN_PLACE) && !same) ||
            !program_reaches(program, step->timeline, &program->objects[i]) ||
            (images && (action_samples(step->action) ? !sampling_takes(own.format, other.format)
                                                     : other.texel != own.texel)) ||
            (images && action_has(step->action, TRAIT_SAME_FORMAT) && other.format != own.format))
            continue;
        if (random_keeps(draft->random, &total, same ? 1 : 2))
            *partner = name;
    }
    return total > 0;
}

static bool try_access(const Draft *draft, uint32_t index, Step *step) {
    const Object *object = &draft->program->objects[index];
    bool reads = random_one_in(draft->random, 2);
    uint8_t timeline = choose_timeline(draft, object);
    Api api = draft->program->timelines[timeline].api;
    Region first = layout_choose_name(draft, index, api);
    Kind kind = region_surface(draft->program, first).kind;
    *step = (Step){.timeline = timeline, .source = first, .target = first};
    step->action = choose_action(draft, api, object->bridges, reads ? kind : KIND_ANY,
                                 reads ? KIND_ANY : kind);
    if (step->action == ACTION_COUNT)
        return false;
    Kind other = reads ? actions[step->action].target : actions[step->action].source;
    return (other == KIND_NONE ||
            choose_partner(draft, step, first, other, reads ? &step->target : &step->source)) &&
           try_shape(draft, step);
}

/* Shared objects are the point, so they are chosen more often. */
static uint32_t choose_object(const Draft *draft) {
    uint32_t chosen = 0;
    uint32_t total = 0;
    for (uint32_t i = 0; i < draft->program->object_count; i++)
        if (random_keeps(draft->random, &total, draft->program->objects[i].bridges ? 3 : 1))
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
    *twin = *first;
    if (first->action != CL_LAUNCH_BUFFER || first->source.object == first->target.object ||
        random_one_in(draft->random, 2))
        return false;
    for (int try = 0; try < TRIES / 4; try++) {
        Region target = first->target;
        choose_partner(draft, first, first->source, KIND_BUFFER, &target);
        target = region_all(draft->program, target);
        if (step_touches(first, target.object) || target.width < first->target.width)
            continue;
        twin->target = place(draft->random, target, step_vector_size(first), first->target);
        twin->amount = first->amount + random_between(draft->random, 1, 4);
        return access_is_possible(draft, twin);
    }
    return false;
}
