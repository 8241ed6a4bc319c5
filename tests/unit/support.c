#include "tests/unit/support.h"

#include "fuzzers/parser/round_trip.h"
#include "generator/coverage/features.h"
#include "generator/mutate.h"
#include "oracle/model/contents.h"
#include "program/parse.h"
#include "program/print.h"
#include "program/validate.h"

#include <stdio.h>

void fail_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _fail(file, line);
    abort();
}

char *text_around(const char *body) {
    return string_format("fencepost 1\n%send\n", body);
}

Program valid_program(const char *body) {
    char *text = text_around(body);
    Program program;
    Error error;
    EXPECT(parse_program(text, strlen(text), &program, &error), "line %u: %s\n%s", error.line,
           error.message, text);
    free(text);
    return program;
}

Program legal_program(const char *body) {
    Program program = valid_program(body);
    Error error;
    EXPECT(legality_explain(&program, &error), "%s\n%s", error.message, body);
    return program;
}

char *text_of(const Program *program) {
    Text text = {0};
    print_program(program, &text);
    return text_take(&text);
}

void expect_refused(const char *bytes, size_t size, uint32_t line, const char *cause) {
    Program program;
    Error error = {0};
    int shown = (int)MIN(size, 400);
    EXPECT(!parse_program(bytes, size, &program, &error), "accepted:\n%.*s", shown, bytes);
    EXPECT(error.line == line && strstr(error.message, cause),
           "wanted line %u: %s\n   got line %u: %s\n%.*s", line, cause, error.line, error.message,
           shown, bytes);
    assert_int_equal(program.step_count + program.object_count + program.note_count, 0);
}

void expect_hex(const uint8_t *bytes, size_t size, const char *hex) {
    Text actual = {0};
    Text wanted = {0};
    for (size_t i = 0; i < size; i++)
        text_format(&actual, "%02x", bytes[i]);
    for (; *hex; hex++)
        text_append(&wanted, hex, *hex != ' ');
    assert_string_equal(text_string(&actual), text_string(&wanted));
    text_free(&actual);
    text_free(&wanted);
}

uint32_t operation_on_line(const Plan *plan, uint32_t line) {
    uint32_t index = 0;
    while (index < plan->count && plan->operations[index].step.line != line)
        index++;
    EXPECT(index < plan->count, "there is no step on line %u", line);
    return index;
}

static Capabilities restricted(void) {
    Capabilities capabilities = capabilities_unlimited();
    /* As with NVIDIA, cl-gl is on GLX alone, where there is nothing of EGL's. */
    GlConfig *egl = &capabilities.gl_configs[PLATFORM_DEVICE][PROFILE_CORE];
    egl->formats = 0x100015;
    egl->shared_formats[BRIDGE_GL_GL] = 0x4;
    egl->abilities = ABLE(EGL_FENCES) | ABLE(GL_SEMAPHORES) | ABLE(CUDA_IMPORT);
    GlConfig *glx = &capabilities.gl_configs[PLATFORM_GLX][PROFILE_CORE];
    *glx = *egl;
    glx->bridges = ONLY(CL_GL) | ONLY(CUDA_GL) | ONLY(GL_GL);
    glx->abilities = ABLE(COPY_IMAGE);
    glx->shared_formats[BRIDGE_GL_GL] = 0;
    egl->bridges &= ~ONLY(CL_GL);
    capabilities.gl_configs[PLATFORM_DEVICE][PROFILE_ES] = (GlConfig){0};
    capabilities.max_storage_size = 100;
    /* The sets overlap only in part, so that sharing narrows them further. */
    capabilities.apis[API_GL] = (ApiCapabilities){true, 0x100015, 9, 300};
    capabilities.apis[API_CL] = (ApiCapabilities){true, 0, 0, 70};
    capabilities.apis[API_CUDA] =
        (ApiCapabilities){true, 0x100012, 5, 200, .imported_formats = 0x10};
    return capabilities;
}

ModelDevice device_number(size_t index) {
    if (index < BRIDGE_COUNT)
        return (ModelDevice){bridges[index].name,
                             capabilities_restrict(capabilities_unlimited(), 1U << index)};
    return index == BRIDGE_COUNT ? (ModelDevice){"unlimited", capabilities_unlimited()}
                                 : (ModelDevice){"restricted", restricted()};
}

static void expect_plannable(const Program *program) {
    Program variant = *program;
    uint64_t steps = validate_cost(program).steps;
    for (CheckMode mode = 0; mode < CHECK_MODE_COUNT; mode++) {
        for (WitnessDensity density = 0; density < WITNESS_COUNT; density++) {
            Plan plan;
            variant.witnesses = density;
            plan_build(&plan, &variant, mode);
            assert_int_equal(plan.step_count, steps);
            assert_true(mode == CHECK_STEP || plan.count == steps);
            plan_free(&plan);
        }
    }
}

void expect_runnable(const Program *program, const ModelDevice *device) {
    Error error;
    EXPECT(validate_program(program, &error) && legality_explain(program, &error) &&
               round_trip_holds(program, &error),
           "on %s: %s\n%s", device->name, error.message, text_of(program));
    EXPECT(capabilities_suffice(&device->capabilities, program, NULL, NULL), "%s cannot run\n%s",
           device->name, text_of(program));
    expect_plannable(program);
}

void fill_randomly(Random *random, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)random_next(random);
}

void steer(Program *program, const Capabilities *capabilities, uint64_t seed) {
    static uint8_t hits[FEATURE_COUNT];
    Plan plan;
    mutate_towards(program, capabilities, hits, seed);
    plan_build(&plan, program, program->check);
    features_collect(&plan, hits);
    plan_free(&plan);
}

void expect_contents(const char *body, const char *hex) {
    Program program = legal_program(body);
    Plan plan;
    Contents contents;
    Error error;
    EXPECT(round_trip_holds(&program, &error), "%s", error.message);
    plan_build(&plan, &program, CHECK_STEP);
    contents_init(&contents, &program, 1);
    for (size_t i = 0; i < program.object_count; i++)
        memset(contents.objects[i], 0, object_size(&program.objects[i]));
    for (size_t i = 0; i < plan.count; i++)
        contents_apply(&contents, &plan.operations[i], NULL);
    expect_hex(contents.objects[0], object_size(&program.objects[0]), hex);
    contents_free(&contents);
    plan_free(&plan);
    program_free(&program);
}

void expect_invalid(const char *body, uint32_t line, const char *cause) {
    char *text = text_around(body);
    expect_refused(text, strlen(text), line, cause);
    free(text);
}
