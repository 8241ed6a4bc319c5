/* Nothing in the format is out of the generator's reach, and nor is anything in a scenario. Run
 * from the repository root. */
#include "base/file.h"
#include "generator/generate.h"
#include "program/frames.h"
#include "tests/unit/support.h"

#include <glob.h>
#include <stdio.h>

enum { PROGRAMS = 5000, DECLARATIONS = 60000, MAX_TRAITS = 2048, WIDTHS = 5 };

/* What has a size, and so is reached by anything at least as large. */
typedef enum {
    EXTENT_BUFFER,
    EXTENT_WIDTH,
    EXTENT_HEIGHT,
    EXTENT_FRAME,
    EXTENT_REPEAT,
    EXTENT_STREAM_REPEAT,
    EXTENT_FIFO,
    EXTENT_LIST,
    EXTENT_TIMELINES,
    EXTENT_CONTEXTS,
    EXTENT_COUNT
} Extent;

static const char *const extent_names[EXTENT_COUNT] = {"buffer's size",
                                                       "image's width",
                                                       "image's height",
                                                       "frame's area",
                                                       "repeat count",
                                                       "repeat count round a stream",
                                                       "FIFO",
                                                       "semaphore's list",
                                                       "number of timelines in one API",
                                                       "number of contexts in one API"};

/* What some programs have in them. Each trait is a phrase, such as "profile es". */
typedef struct {
    size_t steps[ACTION_COUNT];
    char traits[MAX_TRAITS][64];
    size_t trait_count;
    uint32_t largest[EXTENT_COUNT];
} ResourceUsage;

static ResourceUsage generated;

static bool has_trait(const ResourceUsage *usage, const char *trait) {
    for (size_t i = 0; i < usage->trait_count; i++)
        if (strcmp(usage->traits[i], trait) == 0)
            return true;
    return false;
}

/* Adds the trait to a count of resources, or without one expects the generator to have reached it.
 */
__attribute__((format(printf, 2, 3))) static void note(ResourceUsage *usage, const char *format,
                                                       ...) {
    char trait[sizeof generated.traits[0]];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trait, sizeof trait, format, arguments);
    va_end(arguments);
    EXPECT(usage || has_trait(&generated, trait), "never generated: %s", trait);
    if (usage && !has_trait(usage, trait)) {
        assert_true(usage->trait_count < MAX_TRAITS);
        memcpy(usage->traits[usage->trait_count++], trait, sizeof trait);
    }
}

static void note_extent(ResourceUsage *usage, Extent extent, uint32_t value) {
    usage->largest[extent] = MAX(usage->largest[extent], value);
}

static void note_type(ResourceUsage *usage, Number number, unsigned element, unsigned vector_log2) {
    note(usage, "type=%c%ux%u", "uif"[number], 8 * element, 1U << vector_log2);
}

static void note_stream(ResourceUsage *usage, const FrameStream *stream, Api consumer) {
    note(usage, "stream %s pitched=%d mailbox=%d to %s", layout_names[stream->layout],
         stream->pitched, !stream->fifo, apis[consumer].name);
}

static void note_sharing(ResourceUsage *usage, BridgeSet shared, Kind kind, Access access) {
    note(usage, "%s on the bridges %#x, %s", kind == KIND_IMAGE ? "image" : "buffer", shared,
         access_names[access]);
}

static void note_extents(ResourceUsage *usage, const Program *program) {
    uint32_t timelines[API_COUNT] = {0};
    for (size_t i = 0; i < program->timeline_count; i++) {
        note_extent(usage, EXTENT_TIMELINES, ++timelines[program->timelines[i].api]);
        note_extent(usage, EXTENT_CONTEXTS, program->timelines[i].context + 1U);
    }
    for (size_t i = 0; i < program->stream_count; i++) {
        note_extent(usage, EXTENT_FRAME, program->streams[i].width * program->streams[i].height);
        note_extent(usage, EXTENT_FIFO, program->streams[i].fifo);
    }
    for (size_t i = 0; i < program->object_count; i++) {
        const Object *object = &program->objects[i];
        note_extent(usage, object->kind == KIND_IMAGE ? EXTENT_WIDTH : EXTENT_BUFFER,
                    object->width);
        note_extent(usage, EXTENT_HEIGHT, object->height);
    }
}

static void note_object(ResourceUsage *usage, const Program *program, uint32_t index) {
    const Object *object = &program->objects[index];
    unsigned users = 0;
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++)
        if (action_is_access(step->action) && step_touches(step, index))
            users |= 1U << actions[step->action].api;
    note_sharing(usage, object->bridges, object->kind, object->access);
    if (object->kind == KIND_IMAGE)
        note(usage, "format %s", formats[object->format].name);
    if (object->egl_image || object->mapped)
        note(usage, "share=%s", object->mapped ? "mapped" : "egl-image");
    if (users == (1U << API_GL | 1U << API_CL | 1U << API_CUDA))
        note(usage, "three APIs on the bridges %#x", object->bridges);
}

static void note_program(ResourceUsage *usage, const Program *program) {
    note_extents(usage, program);
    note(usage, "check %s witnesses=%s", check_mode_names[program->check],
         witness_names[program->witnesses]);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(program_bridges(program), bridge))
            note(usage, "%s in profile %s", bridges[bridge].name, profile_names[program->profile]);
    for (const FrameStream *stream = program->streams;
         stream < program->streams + program->stream_count; stream++)
        note_stream(usage, stream, program->timelines[stream->consumer].api);
    for (uint32_t i = 0; i < program->object_count; i++)
        note_object(usage, program, i);
    uint32_t rounds = 0;
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++) {
        usage->steps[step->action]++;
        rounds = action_is_block_mark(step->action) ? step->amount : rounds;
        note_extent(usage,
                    step->action == CUDA_PRESENT_FRAME ? EXTENT_STREAM_REPEAT : EXTENT_REPEAT,
                    rounds);
        note_extent(usage, EXTENT_LIST, step->listed_count);
        if (step_has_element(step))
            note_type(usage, step->number, step->element, step->vector_log2);
    }
}

static int take_usage(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    for (uint64_t seed = 0; seed < DECLARATIONS; seed++) {
        Program program;
        (seed < PROGRAMS ? generate_from_seed : generate_declarations)(seed, &capabilities,
                                                                       &program);
        (seed < PROGRAMS ? note_program : note_extents)(&generated, &program);
        program_free(&program);
    }
    return 0;
}

static void no_action_is_rarer_than_one_in_two_hundred_programs(void **state) {
    (void)state;
    int rarest = 0;
    for (int action = 0; action < ACTION_COUNT; action++)
        rarest = generated.steps[action] < generated.steps[rarest] ? action : rarest;
    print_message("# the rarest action, %d (%s), occurs %zu times in %d programs\n", rarest,
                  actions[rarest].call, generated.steps[rarest], PROGRAMS);
    assert_true(generated.steps[rarest] * 200 >= PROGRAMS);
}

static void every_type_and_format_is_generated(void **state) {
    (void)state;
    for (unsigned width = 0; width < WIDTHS; width++) {
        for (unsigned element = 1; element <= sizeof(uint64_t); element *= 2) {
            note_type(NULL, NUMBER_UNSIGNED, element, width);
            note_type(NULL, NUMBER_SIGNED, element, width);
        }
        note_type(NULL, NUMBER_FLOAT, sizeof(float), width);
    }
    for (size_t format = 0; format < FORMAT_COUNT; format++)
        note(NULL, "format %s", formats[format].name);
}

static void expect_sharing(BridgeSet shared) {
    bool kinds[KIND_ANY] = {[KIND_BUFFER] = true, [KIND_IMAGE] = true};
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (!bridge_set_has(shared, bridge))
            continue;
        if (shared & ~(1U << bridge | bridges[bridge].companions))
            return;
        kinds[KIND_BUFFER] &= bridges[bridge].buffers;
        kinds[KIND_IMAGE] &= bridges[bridge].images;
    }
    Access accesses =
        !shared || shared & (ONLY(CL_GL) | ONLY(CL_EGL)) ? ACCESS_COUNT : ACCESS_READ_ONLY;
    for (Kind kind = KIND_BUFFER; kind < KIND_ANY; kind++)
        for (Access access = 0; kinds[kind] && access < accesses; access++)
            note_sharing(NULL, shared, kind, access);
}

static void every_way_of_sharing_an_object_is_generated(void **state) {
    (void)state;
    for (BridgeSet shared = 0; shared <= ALL_BRIDGES; shared++)
        expect_sharing(shared);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            note(NULL, "%s in profile %s", bridges[bridge].name, profile_names[profile]);
    note(NULL, "share=mapped");
    note(NULL, "share=egl-image");
    note(NULL, "three APIs on the bridges %#x", ONLY(OPAQUE_FD));
    note(NULL, "three APIs on the bridges %#x", ONLY(CL_GL) | ONLY(CUDA_GL));
    note(NULL, "three APIs on the bridges %#x", ONLY(CL_EGL) | ONLY(CUDA_EGL));
    assert_true(generated.largest[EXTENT_LIST] >= 3);
}

static void every_kind_of_stream_is_generated(void **state) {
    (void)state;
    for (unsigned choices = 0; choices < 4; choices++) {
        FrameStream stream = {.layout = LAYOUT_ARGB, .pitched = choices & 1U, .fifo = choices / 2};
        note_stream(NULL, &stream, API_GL);
        note_stream(NULL, &stream, API_CUDA);
        stream.layout = LAYOUT_YUV420;
        note_stream(NULL, &stream, API_CUDA);
    }
}

static void expect_within_reach(const char *path) {
    Text text = {0};
    Program program;
    Error error = {0};
    EXPECT(file_read(path, MAX_TEXT_SIZE, &text, &error) &&
               legality_parse(text.bytes, text.size, &program, &error),
           "%s:%u: %s", path, error.line, error.message);
    ResourceUsage *usage = memory_zeroed(1, sizeof *usage);
    note_program(usage, &program);
    for (int action = 0; action < ACTION_COUNT; action++)
        EXPECT(!usage->steps[action] || generated.steps[action], "%s: %s is never generated", path,
               actions[action].call);
    for (size_t i = 0; i < usage->trait_count; i++)
        EXPECT(has_trait(&generated, usage->traits[i]), "%s: never generated: %s", path,
               usage->traits[i]);
    for (Extent extent = 0; extent < EXTENT_COUNT; extent++)
        EXPECT(usage->largest[extent] <= generated.largest[extent],
               "%s: its %s is %u, and the largest generated is %u", path, extent_names[extent],
               usage->largest[extent], generated.largest[extent]);
    free(usage);
    program_free(&program);
    text_free(&text);
}

static void every_scenario_is_legal_and_within_reach(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(glob("corpus/scenarios/*.fp", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        expect_within_reach(found.gl_pathv[i]);
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_action_is_rarer_than_one_in_two_hundred_programs),
        cmocka_unit_test(every_type_and_format_is_generated),
        cmocka_unit_test(every_way_of_sharing_an_object_is_generated),
        cmocka_unit_test(every_kind_of_stream_is_generated),
        cmocka_unit_test(every_scenario_is_legal_and_within_reach),
    };
    return cmocka_run_group_tests(tests, take_usage, NULL);
}
