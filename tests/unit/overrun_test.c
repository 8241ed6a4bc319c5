/* What an accepted breach could overwrite: the padding, and what is left out on hardware. */
#include "generator/coverage/features.h"
#include "generator/filter/strategy.h"
#include "generator/filter/unsafe_breaches.h"
#include "generator/generate.h"
#include "program/overrun.h"
#include "tests/unit/support.h"

#define OBJECTS                                                                                    \
    "buffer own 64 on=cl0\nview part sub-buffer own[32:64]\n"                                      \
    "buffer hosted 64 bridge=cl-host on=gl0,cl0\nview head sub-buffer hosted[0:32]\n"              \
    "view tail sub-buffer hosted[32:64]\nbuffer imported 64 bridge=opaque-fd on=gl0\n"             \
    "buffer plain 64 on=gl0\nimage t r8ui 2d 4x4 on=cl0\n"

enum { OWN, HOSTED, IMPORTED, NOTHING = MAX_OBJECTS };

static Capabilities devices(bool gl_on_cpu, bool cl_on_cpu) {
    Capabilities capabilities = capabilities_restrict(
        capabilities_unlimited(), ONLY(GL_GL) | ONLY(CL_HOST) | ONLY(OPAQUE_FD));
    capabilities.asked_breaches = 0;
    capabilities.apis[API_GL].software = gl_on_cpu;
    capabilities.apis[API_CL].software = cl_on_cpu;
    return capabilities;
}

static Program with_steps(const char *steps) {
    char *body = string_format(OBJECTS "%s\n", steps);
    Program program = legal_program(body);
    free(body);
    return program;
}

static const Filter *focus_on(const char *term) {
    static Filter filter;
    filter = (Filter){.focus.count = 1};
    assert_true(term_parse(term, filter.focus.items, &(Error){0}));
    return &filter;
}

static void a_breach_is_contained_or_unsafe(void **state) {
    (void)state;
    static const struct {
        const char *steps;
        bool unsafe;
        uint32_t padded;
    } cases[] = {
        {"cl0 fill part breach=target-x", false, OWN},
        {"cl0 fill own breach=target-x", true, NOTHING},
        {"cl0 fill part breach=target-before", true, NOTHING},
        {"cl0 check own breach=source-before", true, NOTHING},
        {"cl0 check own breach=source-x", false, NOTHING},
        {"cl0 acquire hosted\ncl0 release hosted breach=target-x", false, HOSTED},
        {"cl0 acquire hosted\ncl0 fill hosted breach=target-x", true, HOSTED},
        {"cl0 acquire hosted\ncl0 fill head breach=target-x", false, HOSTED},
        {"cl0 acquire hosted\ncl0 fill tail breach=target-x", true, HOSTED},
        {"cl0 acquire hosted breach=pointer", true, HOSTED},
        {"gl0 fill hosted breach=target-x", true, NOTHING},
        {"gl0 fill imported breach=target-x", false, IMPORTED},
        {"gl0 fill imported breach=size", true, NOTHING},
        {"gl0 fill plain breach=target-x", true, NOTHING},
        {"gl0 copy plain[0:8] -> plain[8:16] breach=overlap", false, NOTHING},
        {"cl0 fill t breach=target-y", true, NOTHING},
        {"cl0 fill t breach=size", false, NOTHING},
        {"cl0 fill t via=recreate breach=pointer", false, NOTHING},
    };
    Capabilities gpu = devices(false, false);
    Capabilities cpu = devices(true, true);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Program program = with_steps(cases[i].steps);
        EXPECT(unsafe_breaches_in(&program, &gpu, NULL) == cases[i].unsafe, "%s", cases[i].steps);
        EXPECT(!unsafe_breaches_in(&program, &cpu, NULL), "%s", cases[i].steps);
        for (uint32_t object = 0; object < program.object_count; object++)
            EXPECT(overrun_padding(&program, object) ==
                       (object == cases[i].padded ? OVERRUN_PADDING : 0),
                   "%s in: %s", program.objects[object].name, cases[i].steps);
        program_free(&program);
    }
}

static void a_cpu_driver_is_unsafe_on_the_memory_of_a_gpu(void **state) {
    (void)state;
    Capabilities mixed = devices(false, true);
    Program shared = with_steps("cl0 acquire hosted\ncl0 fill hosted breach=target-before");
    Program own = with_steps("cl0 fill own breach=target-before");
    assert_true(unsafe_breaches_in(&shared, &mixed, NULL));
    assert_false(unsafe_breaches_in(&own, &mixed, NULL));
    program_free(&shared);
    program_free(&own);
}

static void other_breaches_pass_the_padding(void **state) {
    (void)state;
    Program program =
        with_steps("cl0 check own[0:8] breach=source-x\ngl0 check hosted[0:8] breach=source-x\n"
                   "gl0 finish\ncl0 acquire hosted\ncl0 fill hosted[0:8] breach=target-x\n"
                   "cl0 fill part[0:8] breach=target-x\ngl0 fill imported[0:8] breach=target-x");
    const int64_t starts[] = {57 + OVERRUN_PADDING, 57 + OVERRUN_PADDING, 0, 0, 57, 25, 57};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts[i])
            assert_int_equal(breach_start(&program, &program.steps[i], program.steps[i].breach),
                             starts[i]);
    program_free(&program);
}

static void host_memory_that_is_offered_as_storage_is_padded(void **state) {
    (void)state;
    Program program = with_steps("cl0 fill t via=recreate breach=pointer");
    Plan plan;
    plan_build(&plan, &program, CHECK_END);
    assert_true(plan.staging_size >= 16 + OVERRUN_PADDING);
    plan_free(&plan);
    program_free(&program);
}

/* The classes of the breaches that can escape, in a line of descendants. */
static unsigned classes_bred(const Capabilities *capabilities, const Filter *filter,
                             const Program *origin) {
    uint8_t *hits = memory_zeroed(FEATURE_COUNT, 1);
    Random random = {1};
    unsigned classes = 0;
    Program parent;
    generate_from_seed(1, capabilities, &parent);
    for (int i = 0; i < 100; i++) {
        Program child;
        Stock stock = {hits, origin ? NULL : &parent, origin, .blind = i % 4 == 0};
        assert_true(
            filter_pursue((Attempt){capabilities, &random, filter}, breed, &stock, 1000, &child));
        classes |= unsafe_breaches_classes(&child);
        program_free(&parent);
        parent = child;
    }
    program_free(&parent);
    free(hits);
    return classes;
}

static void hardware_gets_only_what_is_asked_for(void **state) {
    (void)state;
    const unsigned offset = 1U << BREACH_OF_OFFSET;
    const unsigned common = offset | 1U << BREACH_OF_BOUNDS | 1U << BREACH_OF_SIZE;
    Capabilities gpu = devices(false, false);
    Capabilities cpu = devices(true, true);
    assert_int_equal(classes_bred(&cpu, focus_on("breach"), NULL) & common, common);
    assert_int_equal(classes_bred(&gpu, focus_on("breach"), NULL), 0);
    assert_int_equal(classes_bred(&gpu, focus_on("cl+bad-offset"), NULL), offset);

    Program origin = with_steps("cl0 fill own breach=target-before\ncl0 fill part breach=target-x");
    Filter *near = memory_zeroed(1, sizeof *near);
    assert_int_equal(classes_bred(&gpu, near, &origin), 0);
    near->origin_breaches = unsafe_breaches_classes(&origin);
    assert_int_equal(classes_bred(&gpu, near, &origin), offset);
    assert_false(unsafe_breaches_in(&origin, &gpu, near));
    program_free(&origin);
    free(near);
}

static void the_cpu_gets_every_breach(void **state) {
    (void)state;
    Capabilities cpu = capabilities_unlimited();
    Capabilities unlimited = cpu;
    cpu.asked_breaches = 0;
    for (Api api = API_GL; api < API_COUNT; api++)
        cpu.apis[api].software = true;
    for (uint64_t seed = 0; seed < 300; seed++) {
        Program program;
        generate_from_seed(seed, &unlimited, &program);
        EXPECT(!unsafe_breaches_in(&program, &cpu, NULL), "%s", text_of(&program));
        program_free(&program);
    }
}

static void expect_description(Capabilities capabilities, const Filter *filter,
                               const char *ending) {
    Text text = {0};
    assert_int_equal(unsafe_breaches_describe(&capabilities, filter, &text), ending != NULL);
    assert_string_equal(ending ? strchr(text.bytes, '(') : text_string(&text),
                        ending ? ending : "");
    text_free(&text);
}

static void what_is_left_out_is_described(void **state) {
    (void)state;
    expect_description(devices(true, true), NULL, NULL);
    expect_description(devices(true, false), focus_on("bad-bounds"),
                       "(in OpenCL source-before, target-before, pointer); --focus "
                       "bad-offset,bad-argument asks for them");
    expect_description(
        capabilities_restrict(devices(false, false), ONLY(GL_GL)), focus_on("breach"),
        "(in OpenGL target-x, target-y, target-layer, source-before, target-before, size); "
        "--focus bad-bounds,bad-offset,bad-size asks for them");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_breach_is_contained_or_unsafe),
        cmocka_unit_test(a_cpu_driver_is_unsafe_on_the_memory_of_a_gpu),
        cmocka_unit_test(other_breaches_pass_the_padding),
        cmocka_unit_test(host_memory_that_is_offered_as_storage_is_padded),
        cmocka_unit_test(hardware_gets_only_what_is_asked_for),
        cmocka_unit_test(the_cpu_gets_every_breach),
        cmocka_unit_test(what_is_left_out_is_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
