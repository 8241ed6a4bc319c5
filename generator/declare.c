#include "generator/declare.h"

#include "base/memory.h"
#include "generator/layout.h"
#include "program/frames.h"
#include "program/queues.h"
#include "program/shader_inputs.h"
#include "program/validate.h"

#include <stdio.h>
#include <string.h>

/* An image of up to 2048 texels a side costs as much as a thousand usual ones. */
enum { HUGE_ONE_IN = 4096 };
/* Streams are made for video, so their frames are that large more often. */
enum { VIDEO_ONE_IN = 256 };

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

/* Desktop GL has more steps than ES, so it gets more of the programs. */
static void choose_gl_config(Draft *draft, Bridge bridge) {
    uint32_t total = 0;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            const GlConfig *gl_config = &draft->capabilities->gl_configs[platform][profile];
            uint32_t weight = profile == PROFILE_CORE && !bridge_is(bridge, SHARING_FRAMES) ? 3 : 1;
            if (!bridge_set_has(gl_config->bridges, bridge))
                continue;
            if (random_keeps(draft->random, &total, weight)) {
                draft->gl_config = gl_config;
                draft->program->profile = profile;
            }
        }
    }
}

/* One of a set that is not empty, and now and then more. */
static unsigned choose_some(Random *random, unsigned set, uint32_t one_in) {
    unsigned chosen = 1U << random_bit(random, set);
    while (random_one_in(random, one_in))
        chosen |= 1U << random_bit(random, set);
    return chosen;
}

/* Whether one of the bridges passes objects between two timelines of this API. */
static bool is_both_ends(Api api, BridgeSet set) {
    for (; set; set &= set - 1)
        if (bridge_set_first(set)->exporter == api && bridge_set_first(set)->importer == api)
            return true;
    return false;
}

BridgeSet declare_timelines(Draft *draft) {
    Random *random = draft->random;
    Bridge first = random_bit(random, draft->capabilities->bridges);
    choose_gl_config(draft, first);
    BridgeSet chosen = 1U << first;
    if (random_one_in(random, 4))
        chosen |= choose_some(random, draft->gl_config->bridges, 4);
    if (random_one_in(random, 4))
        chosen |= bridges[first].companions & draft->gl_config->bridges;
    unsigned needed = bridge_set_apis(chosen);
    ApiSet importers = gl_config_importers(draft->gl_config, chosen);
    if (importers)
        needed |= choose_some(random, importers, 2);
    /* Without a second API, the other share group is half of what there is to hand over to. */
    bool wants_groups = __builtin_popcount(needed) == 1 && chosen & bridges_with(SHARING_IMPORTED);
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        if (!(needed >> api & 1U))
            continue;
        uint32_t count =
            random_between(random, 1, !apis[api].compute && !random_one_in(random, 8) ? 2 : 3);
        if (is_both_ends(api, chosen) || wants_groups)
            count++;
        /* A second context splits the timelines, leaving fewer to race, so it is the exception. */
        bool split = random_one_in(random, wants_groups ? 2 : 4);
        bool all_apart = split && random_one_in(random, 8);
        for (uint32_t i = 0; i < count; i++)
            declare_timeline(draft, api, all_apart ? (uint8_t)i : split && i && i == count - 1);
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

Format declare_format(const Draft *draft, FormatSet possible) {
    FormatSet present = 0;
    for (size_t i = 0; i < draft->program->object_count; i++)
        if (draft->program->objects[i].kind == KIND_IMAGE)
            present |= (FormatSet)1 << draft->program->objects[i].format;
    /* A sampler joins two that differ only in their number of channels, as a picture and a plane.
     */
    if (present && random_one_in(draft->random, 8)) {
        Format like = (Format)random_bit(draft->random, present);
        for (Format format = 0; format < (Format)FORMAT_COUNT; format++)
            present |= (FormatSet)sampling_takes(like, format) << format;
    }
    if (present & possible && !random_one_in(draft->random, 4))
        possible &= present;
    return (Format)random_bit(draft->random, possible);
}

bool declare_shape(const Draft *draft, Object *object) {
    const Capabilities *capabilities = draft->capabilities;
    uint32_t limit = capabilities->max_storage_size;
    if (object_is_frame(object))
        return false;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (object->home[api] != NO_TIMELINE)
            limit =
                MIN(limit, object->kind == KIND_IMAGE ? capabilities->apis[api].max_image_side
                                                      : capabilities->apis[api].max_buffer_size);
    if (object->kind == KIND_BUFFER) {
        uint32_t size = random_one_in(draft->random, HUGE_ONE_IN)
                            ? choose_extent(draft->random, 22, 22)
                            : choose_extent(draft->random, 13, 18);
        object->width = MIN(size, limit);
        layout_choose(draft, object);
        return true;
    }
    limit = MIN(limit, capabilities_shared_side(capabilities, object));
    FormatSet possible = capabilities_formats(capabilities, draft->gl_config, object);
    if (!possible)
        return false;
    object->format = declare_format(draft, possible);
    bool huge = random_one_in(draft->random, HUGE_ONE_IN);
    uint32_t width =
        huge ? choose_extent(draft->random, 4, 4) << 7 : choose_extent(draft->random, 6, 8);
    uint32_t height =
        huge ? choose_extent(draft->random, 4, 4) << 7 : choose_extent(draft->random, 5, 8);
    object->width = MIN(width, limit);
    object->height = MIN(height, limit);
    layout_choose(draft, object);
    return true;
}

void declare_name(const Program *program, char letter, char name[MAX_NAME_SIZE]) {
    bool taken = true;
    for (unsigned number = 0; taken; number++) {
        memset(name, 0, MAX_NAME_SIZE);
        snprintf(name, MAX_NAME_SIZE, "%c%u", letter, number);
        taken = false;
        for (size_t i = 0; i < program->object_count; i++)
            taken |= object_is_named(&program->objects[i], name);
        for (size_t i = 0; i < program->view_count; i++)
            taken |= strcmp(program->views[i].name, name) == 0;
    }
}

uint32_t declare_renamed(Program *program, Object object) {
    declare_name(program, object.kind == KIND_IMAGE ? 't' : 'b', object.name);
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

static bool settle_object(const Draft *draft, Object *object) {
    if (object->home[API_CL] != NO_TIMELINE && !object_is(object, SHARING_READ_WRITE) &&
        random_one_in(draft->random, object->bridges ? 4 : 16))
        object->access = random_one_in(draft->random, 2) ? ACCESS_READ_ONLY : ACCESS_WRITE_ONLY;
    for (BridgeSet left = object->bridges; left; left &= left - 1)
        if (!draft_has(draft, bridge_set_first(left)->writes_need))
            object->access = ACCESS_READ_ONLY;
    /* An OpenCL context that already shares with GL decides the share group. */
    uint8_t partner = object_has(object, BRIDGE_CL_GL)
                          ? program_gl_partner(draft->program, object->home[API_CL])
                          : NO_TIMELINE;
    if (partner != NO_TIMELINE &&
        !program_same_context(draft->program, partner, object->home[API_GL]))
        object->home[API_GL] = partner;
    return declare_shape(draft, object) && validate_object(draft->program, object, NULL);
}

/* Somewhere for a consumer to put what it reads. */
static void declare_sink(const Draft *draft, uint8_t consumer, uint32_t frame) {
    const Object *plane = &draft->program->objects[frame];
    Object sink = object_blank(KIND_IMAGE);
    sink.format = plane->format;
    sink.width = plane->width;
    sink.height = plane->height;
    sink.home[draft->program->timelines[consumer].api] = consumer;
    declare_renamed(draft->program, sink);
}

static bool declare_stream(const Draft *draft, Bridge bridge) {
    Program *program = draft->program;
    Random *random = draft->random;
    uint32_t producers = timelines_of(program, bridges[bridge].exporter);
    for (size_t i = 0; i < program->timeline_count; i++)
        producers &= ~((uint32_t)queue_is_default(program, i) << i);
    uint32_t in_gl = program->profile == PROFILE_ES && draft_has(draft, ABILITY_GL_CONSUMER)
                         ? timelines_of(program, API_GL)
                         : 0;
    if (!producers || (program->stream_count && !random_one_in(random, 8)) ||
        program->stream_count == MAX_STREAMS)
        return false;
    FrameStream stream = {.producer = (uint8_t)random_bit(random, producers)};
    bool to_gl = in_gl && !random_one_in(random, 3);
    uint32_t consumers = to_gl ? in_gl : producers & ~(1U << stream.producer);
    if (!consumers)
        return false;
    stream.consumer = (uint8_t)random_bit(random, consumers);
    stream.layout = !to_gl && random_one_in(random, 2) ? LAYOUT_YUV420 : LAYOUT_ARGB;
    uint32_t unit = stream.layout == LAYOUT_YUV420 ? 2 : 1;
    const ApiCapabilities *from = &draft->capabilities->apis[bridges[bridge].exporter];
    const ApiCapabilities *to = &draft->capabilities->apis[program->timelines[stream.consumer].api];
    uint32_t limit = MIN(from->max_image_side, to->max_image_side) / unit;
    bool video = random_one_in(random, VIDEO_ONE_IN);
    uint32_t width = video ? choose_extent(random, 6, 6) << 4 : choose_extent(random, 6, 8);
    uint32_t height = video ? choose_extent(random, 6, 6) << 3 : choose_extent(random, 5, 8);
    stream.width = MIN(width, limit) * unit;
    stream.height = MIN(height, limit) * unit;
    if (!(draft->gl_config->shared_formats[bridge] & from->formats &
          (FormatSet)1 << layout_format(stream.layout)))
        return false;
    stream.pitched = random_one_in(random, 2);
    stream.fifo = random_below(random, 4);
    snprintf(stream.name, sizeof stream.name, "s%zu", program->stream_count);
    for (size_t i = 0; i < program->stream_count; i++)
        if (strcmp(program->streams[i].name, stream.name) == 0)
            return false;
    program->streams[program->stream_count++] = stream;
    uint32_t frame = 0;
    for (uint32_t more = random_between(random, 2, 3); more; more--) {
        char name[MAX_NAME_SIZE];
        declare_name(program, 'v', name);
        frame = frame_add(program, (uint8_t)(program->stream_count - 1), name, 0);
    }
    declare_sink(draft, stream.consumer, frame);
    return true;
}

static void choose_imports(const Draft *draft, Object *object) {
    ApiSet importers = gl_config_importers(draft->gl_config, object->bridges);
    for (Api api = 0; api < API_COUNT; api++)
        importers &= ~((ApiSet)!timelines_of(draft->program, api) << api);
    object->mapped =
        draft_has(draft, ABILITY_MAPPED_IMPORT) && !random_one_in(draft->random, importers ? 2 : 8);
    if (object->mapped || !importers)
        return;
    importers = choose_some(draft->random, importers, 2);
    for (Api api = 0; api < API_COUNT; api++)
        if (importers >> api & 1U)
            choose_home(draft, api, object);
}

static bool choose_sharing(const Draft *draft, Bridge bridge, BridgeSet others, Object *object) {
    Random *random = draft->random;
    object->bridges = 1U << bridge;
    if (others & bridges[bridge].companions && random_one_in(random, 2))
        object->bridges |= choose_some(random, others & bridges[bridge].companions, 2);
    for (Bridge each = 0; each < BRIDGE_COUNT; each++) {
        if (!object_has(object, each))
            continue;
        if (!bridges[each].images || !bridges[each].buffers)
            object->kind = bridges[each].images ? KIND_IMAGE : KIND_BUFFER;
        if (!choose_home(draft, object_origin(object), object) ||
            !choose_home(draft, bridges[each].importer, object))
            return false;
    }
    if (object->bridges & draft->gl_config->bufferless)
        object->kind = KIND_IMAGE;
    object->egl_image = object_is(object, SHARING_NATIVE) && object->kind == KIND_IMAGE &&
                        draft->gl_config->shared_formats[BRIDGE_GL_GL] &&
                        has_two_share_groups(draft->program) && !random_one_in(random, 4);
    if (bridges[bridge].optional_importers)
        choose_imports(draft, object);
    return true;
}

bool declare_object(const Draft *draft, BridgeSet shared) {
    Program *program = draft->program;
    Random *random = draft->random;
    if (program->object_count >= MAX_GENERATED_OBJECTS || (!shared && program->timeline_count < 2))
        return false;
    Object object = object_blank(random_one_in(random, shared ? 2 : 3) ? KIND_BUFFER : KIND_IMAGE);
    if (shared) {
        Bridge bridge = random_bit(random, shared);
        if (bridge_is(bridge, SHARING_FRAMES))
            return declare_stream(draft, bridge);
        if (!choose_sharing(draft, bridge, shared, &object))
            return false;
    } else {
        uint8_t home = (uint8_t)random_between(random, 1, (uint32_t)program->timeline_count - 1);
        if (!draft->capabilities->apis[program->timelines[home].api].usable)
            return false;
        object.home[program->timelines[home].api] = home;
    }
    if (!settle_object(draft, &object))
        return false;
    layout_choose_views(draft, declare_renamed(program, object));
    return true;
}
