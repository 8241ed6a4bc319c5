/* Reading known lists, and what their entries match. */
#include "finding/facts.h"
#include "finding/known.h"
#include "tests/unit/support.h"

#include <ctype.h>

#define HEADER "fencepost-known 1\n"
#define FIELDS                                                                                     \
    "driver cl Portable Computing\nversion 3.1 5.*\nsignature mismatch:clEnqueueFill*:stale\n"
#define PROGRAM "fencepost 1\nbuffer b 8 on=cl0\ncl0 fill b\nend\n"

static const char sample[] = HEADER "bug one\n" FIELDS "when via=clear format=r8,rg*\n" PROGRAM;

static bool matches(const char *text, const char *vendor, const char *version,
                    const char *signature, const char *facts) {
    KnownList list = {0};
    Error error;
    Finding finding = {0};
    Description description = {.capabilities.apis[API_CL].usable = true};
    DeviceInfo *device = &description.drivers[API_CL].device;
    EXPECT(known_parse(text, strlen(text), &list, &error), "line %u: %s", error.line,
           error.message);
    string_copy_plain(device->vendor, sizeof device->vendor, vendor);
    string_copy_plain(device->version, sizeof device->version, version);
    string_copy_plain(finding.signature, sizeof finding.signature, signature);
    string_copy_plain(finding.facts, sizeof finding.facts, facts);
    bool matched = known_match(&list, &finding, &description) != NULL;
    known_free(&list);
    return matched;
}

static const char pocl[] = "Portable Computing Language";
static const char stale[] = "mismatch:clEnqueueFillImage:stale";

static void every_field_must_match(void **state) {
    (void)state;
    assert_true(matches(sample, pocl, "3.1+debian", stale, " via=clear format=r8"));
    assert_true(matches(sample, pocl, "PoCL 5.0", stale, " format=rgba8 via=clear"));
    assert_false(matches(sample, "NVIDIA CUDA", "3.1", stale, " via=clear format=r8"));
    assert_false(matches(sample, pocl, "3.10", stale, " via=clear format=r8"));
    assert_false(matches(sample, pocl, "13.1", stale, " via=clear format=r8"));
    assert_false(matches(sample, pocl, "3.1", "mismatch:clEnqueueFillImage:garbage",
                         " via=clear format=r8"));
    assert_false(matches(sample, pocl, "3.1", stale, " via=clear format=r8ui"));
    assert_false(matches(sample, pocl, "3.1", stale, " via=clear-attachment format=r8"));
    assert_false(matches(sample, pocl, "3.1", stale, " format=r8"));
}

static void a_list_saved_in_other_ways_means_the_same(void **state) {
    (void)state;
    Text odd = {0};
    text_add(&odd, "\xef\xbb\xbf# a note\r\n\r\n");
    for (const char *at = sample; *at; at++)
        text_add(&odd, *at == '\n'  ? " # why\r\n\r\n"
                       : *at == ' ' ? " \t"
                                    : (char[]){(char)toupper(*at), 0});
    assert_true(matches(odd.bytes, pocl, "3.1", stale, " via=clear format=r8"));
    assert_false(matches(odd.bytes, pocl, "3.1", stale, " via=upload format=r8"));
    text_free(&odd);
}

static void bad_lists_are_refused_with_line_and_cause(void **state) {
    (void)state;
    static const struct {
        const char *text, *cause;
        uint32_t line;
    } cases[] = {
        {"fencepost-known 2\n", "2", 1},
        {PROGRAM, "fencepost-known", 1},
        {HEADER FIELDS, "bug NAME", 2},
        {HEADER "bug ../up\n", "bug NAME", 2},
        {HEADER "bug a\n" FIELDS, "no program", 5},
        {HEADER "bug a\ndriver vulkan x\n", "gl, cl or cuda", 3},
        {HEADER "bug a\ndriver gl x\nsignature *\n" PROGRAM, "'version'", 5},
        {HEADER "bug a\n" FIELDS "when colour=red\n", "keys are", 6},
        {HEADER "bug a\n" FIELDS "fencepost 1\nbuffer b 8\n", "end", 7},
        {HEADER "bug a\n" FIELDS "fencepost 1\nbuffer b 8 bridge=cl-host\ncl0 fill b\nend\n",
         "CL-5", 8},
        {HEADER "bug a\n" FIELDS PROGRAM "bug A\n", "already", 10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        KnownList list = {0};
        Error error = {0};
        assert_false(known_parse(cases[i].text, strlen(cases[i].text), &list, &error));
        known_free(&list);
        EXPECT(error.line == cases[i].line && strstr(error.message, cases[i].cause),
               "case %zu: line %u: %s", i, error.line, error.message);
    }
}

static void a_list_that_ends_in_zeros_is_damaged(void **state) {
    (void)state;
    static const char text[] = HEADER "bug a\n" FIELDS PROGRAM "\0\0\0\0";
    KnownList list = {0};
    Error error = {0};
    assert_false(known_parse(text, sizeof text - 1, &list, &error));
    known_free(&list);
    assert_int_equal(error.line, 10);
    assert_non_null(strstr(error.message, "NUL"));
}

/* The hazards of one byte of the last object, as the host reads it at the end. */
static void expect_hazards(const char *body, size_t offset, const char *expected) {
    Program program = legal_program(body);
    Plan plan;
    Text facts = {0};
    plan_build(&plan, &program, CHECK_END);
    Explanation explanation = {.region = region_whole(&program, (uint32_t)program.object_count - 1),
                               .time = (uint32_t)plan.count,
                               .first_offset = offset};
    facts_of_hazards(&plan, &explanation, &facts);
    assert_string_equal(text_string(&facts), expected);
    text_free(&facts);
    plan_free(&plan);
    program_free(&program);
}

static void hazards_are_those_of_the_wrong_byte_alone(void **state) {
    (void)state;
    const char *body = "buffer a 32\nbuffer b 32\n"
                       "gl0 fill a[0:8] via=clear\n"
                       "gl0 fill a[0:4] via=upload\n"
                       "gl0 copy a[0:16] -> b[16:32]\n"
                       "gl0 fill a[12:16] via=upload\n";
    expect_hazards(body, 0, "");
    expect_hazards(
        body, 16,
        " hazard=glClearBufferSubData>glBufferSubData hazard=glBufferSubData>glCopyBufferSubData");
    expect_hazards(body, 20, " hazard=glClearBufferSubData>glCopyBufferSubData");
    expect_hazards(body, 28, " hazard=glCopyBufferSubData>glBufferSubData");
}

static void two_threads_that_read_its_source_together_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"gl1 check a thread=1\n", " readers=threads"},
        {"gl1 check a\ngl1 fill c thread=1\n", ""},
        {"gl0 check a thread=1\n", ""},
        {"gl1 check c thread=1\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *body = string_format("buffer a 32 bridge=gl-gl\nbuffer c 32 bridge=gl-gl\n"
                                   "buffer b 32\ngl0 copy a -> b\n%s",
                                   cases[i][0]);
        expect_hazards(body, 0, cases[i][1]);
        free(body);
    }
}

static void operands_are_described(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"cl0 fill b[0:2,4@4] via=rect", " to=pitched to=square target=part"},
        {"cl0 fill b[0:2,3@4] via=rect", " to=pitched target=part"},
        {"cl0 fill b[0:2,2@4,2@40] via=rect", " to=several-layers to=pitched padding=outside "},
        {"gl0 fill t.layer0:2", " to=3d to=upper-layer to=several-layers target=whole"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *body = string_format("buffer b 64\nimage t r8 3d 2x2x2\n%s\n", cases[i][0]);
        Program program = legal_program(body);
        Plan plan;
        Text facts = {0};
        plan_build(&plan, &program, CHECK_END);
        facts_of_operation(&plan, 0, &facts);
        EXPECT(strstr(text_string(&facts), cases[i][1]), "case %zu:%s", i, text_string(&facts));
        text_free(&facts);
        plan_free(&plan);
        program_free(&program);
        free(body);
    }
}

static bool is_attached_late(const char *steps) {
    char *body = string_format("image t rgba8ui 2d 4x4\n%s", steps);
    Program program = legal_program(body);
    Plan plan;
    Text facts = {0};
    plan_build(&plan, &program, CHECK_END);
    facts_of_object(&plan, 0, 0, &facts);
    bool late = strstr(text_string(&facts), " attached=late");
    text_free(&facts);
    plan_free(&plan);
    program_free(&program);
    free(body);
    return late;
}

#define DISPATCH "gl0 barrier all\ngl0 launch add t via=compute\ngl0 barrier all\n"
#define ATTACH "gl0 check t via=read-pixels\n"

static void only_a_first_attachment_between_dispatches_is_late(void **state) {
    (void)state;
    assert_true(is_attached_late(DISPATCH ATTACH DISPATCH));
    assert_false(is_attached_late(ATTACH DISPATCH ATTACH DISPATCH));
    assert_false(is_attached_late(DISPATCH DISPATCH ATTACH));
    assert_false(is_attached_late(DISPATCH "gl0 check t via=get-image\n" DISPATCH));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_must_match),
        cmocka_unit_test(a_list_saved_in_other_ways_means_the_same),
        cmocka_unit_test(bad_lists_are_refused_with_line_and_cause),
        cmocka_unit_test(a_list_that_ends_in_zeros_is_damaged),
        cmocka_unit_test(hazards_are_those_of_the_wrong_byte_alone),
        cmocka_unit_test(operands_are_described),
        cmocka_unit_test(two_threads_that_read_its_source_together_are_named),
        cmocka_unit_test(only_a_first_attachment_between_dispatches_is_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
