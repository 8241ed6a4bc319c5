/* Reading and writing known lists, and where their entries apply. Run from the repository root. */
#include "finding/known.h"
#include "generator/coverage/features.h"
#include "generator/filter/strategy.h"
#include "tests/unit/support.h"

#include <ctype.h>
#include <stdlib.h>

#define HEADER "fencepost-known 2\n"
#define DRIVER "driver cl Portable Computing\nversion 3.1 5.*\n"
#define FIELDS DRIVER "fails mismatch:data\n"
#define TRIGGER "trigger clEnqueueWriteBuffer+over-4\n"
#define PROGRAM "fencepost 1\nbuffer b 8 on=cl0\ncl0 fill b\nend\n"
#define OLD_HEADER "fencepost-known 1\n"
#define OLD_FIELDS DRIVER "signature mismatch:clEnqueueFill*:stale\n"
#define POCL "Portable Computing Language"

static void add_list(const char *text, KnownList *list) {
    Error error;
    EXPECT(known_parse(text, strlen(text), list, &error), "line %u: %s\n%s", error.line,
           error.message, text);
}

static KnownList list_of(const char *text) {
    KnownList list = {0};
    add_list(text, &list);
    return list;
}

/* Frees the list. The caller frees the text. */
static char *print_list(KnownList list, bool checks) {
    Text text = {0};
    known_print_header(&text);
    for (size_t i = 0; i < list.count; i++)
        known_print(list.items[i], checks, &text);
    known_free(&list);
    return text_take(&text);
}

static const Description *driver_of(const char *vendor, const char *version) {
    static Description description = {.capabilities.apis[API_CL].usable = true};
    DeviceInfo *device = &description.drivers[API_CL].device;
    string_copy_plain(device->vendor, sizeof device->vendor, vendor);
    string_copy_plain(device->version, sizeof device->version, version);
    return &description;
}

static void versions_match_by_whole_words(void **state) {
    (void)state;
    KnownList list = list_of(HEADER "bug one\n" FIELDS TRIGGER PROGRAM);
    assert_true(known_lists_version(list.items[0], driver_of(POCL, "3.1+debian")));
    assert_true(known_lists_version(list.items[0], driver_of(POCL, "PoCL 5.0")));
    assert_false(known_lists_version(list.items[0], driver_of(POCL, "3.10")));
    assert_false(known_lists_version(list.items[0], driver_of(POCL, "13.1")));
    known_free(&list);
}

static void triggers_are_in_force_until_their_bug_is_fixed(void **state) {
    (void)state;
    static const struct {
        const char *lines, *vendor, *version;
        size_t count;
    } cases[] = {
        {"", POCL, "3.1", 1},
        {"", POCL, "9.0", 1},
        {"", "NVIDIA CUDA", "3.1", 0},
        {"status fixed\n", POCL, "3.1", 0},
        {"checked gone 100\n", POCL, "3.1", 0},
        {"checked occurs 1\n", POCL, "9.0", 1},
        {"replay never\n", POCL, "3.1", 1},
        {"replay never\n", POCL, "9.0", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = string_format(HEADER "bug one\n" FIELDS TRIGGER "%s" PROGRAM, cases[i].lines);
        KnownList list = list_of(text);
        Triggers *triggers = known_triggers(&list, driver_of(cases[i].vendor, cases[i].version));
        EXPECT(triggers->count == cases[i].count, "case %zu has %zu", i, triggers->count);
        free(triggers);
        known_free(&list);
        free(text);
    }
}

static void a_bug_is_gone_only_if_every_variant_is(void **state) {
    (void)state;
    static const struct {
        const char *check;
        CheckStatus status;
    } cases[] = {{"checked gone 100\n", CHECK_GONE},
                 {"", CHECK_UNDECIDED},
                 {"checked fails-otherwise 3 crash:clFinish:SIGSEGV\n", CHECK_FAILS_OTHERWISE},
                 {"checked occurs 1\n", CHECK_OCCURS}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = string_format(HEADER "bug one\n" FIELDS "checked gone 100\n" PROGRAM
                                          "fails crash:signal\n%s" PROGRAM,
                                   cases[i].check);
        KnownList list = list_of(text);
        assert_int_equal(known_status(list.items[0]), cases[i].status);
        known_free(&list);
        free(text);
    }
}

static void a_later_list_adds_bugs_and_replaces_those_of_one_name(void **state) {
    (void)state;
    KnownList list =
        list_of(HEADER "bug one\ntitle early\n" FIELDS PROGRAM "bug two\n" FIELDS PROGRAM);
    add_list(HEADER "bug three\n" FIELDS PROGRAM "bug one\ntitle late\n" FIELDS PROGRAM, &list);
    assert_int_equal(list.count, 3);
    assert_string_equal(known_named(&list, "one")->title, "late");
    known_free(&list);
}

static void a_list_saved_in_other_ways_means_the_same(void **state) {
    (void)state;
    static const char sample[] =
        HEADER "bug one\n" FIELDS "trigger fill+same-object then check+same-object\n"
               "checked occurs 4\n" PROGRAM;
    Text odd = {0};
    text_add(&odd, "\xef\xbb\xbf# a note\r\n\r\n");
    for (const char *at = sample; *at; at++)
        text_add(&odd, *at == '\n'  ? " # why\r\n\r\n"
                       : *at == ' ' ? " \t"
                                    : (char[]){(char)toupper(*at), 0});
    char *plain = print_list(list_of(sample), true);
    char *read = print_list(list_of(odd.bytes), true);
    EXPECT(strcasecmp(plain, read) == 0, "%s\nwas read as\n%s", plain, read);
    free(plain);
    free(read);
    text_free(&odd);
}

static KnownList load(const char *path) {
    KnownList list = {0};
    assert_true(known_load(&path, 1, &list));
    return list;
}

static void expect_trigger(const Variant *variant, size_t index, const char *expected) {
    Text text = {0};
    assert_true(index < variant->triggers.count);
    trigger_print(&variant->triggers.items[index], &text);
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
}

static void the_sample_of_format_2_opens_whole(void **state) {
    (void)state;
    KnownList list = load("tests/samples/2/list.known");
    assert_int_equal(list.count, 3);
    const KnownBug *copy = known_named(&list, "short-copy");
    assert_string_equal(copy->title, "glCopyBufferSubData leaves out the end of its range");
    assert_string_equal(copy->severity, "wrong-data");
    assert_string_equal(copy->driver, "llvmpipe");
    assert_int_equal(copy->api, API_GL);
    assert_int_equal(copy->variants.count, 2);
    const Variant *variants = copy->variants.items;
    expect_trigger(variants, 0, "glCopyBufferSubData+over-4");
    assert_false(variants[0].is_guess || variants[0].is_fixed);
    assert_true(variants[1].is_fixed);
    /* It was made on another build. */
    assert_int_equal(variants[0].check.status, CHECK_NOT_MADE);
    const KnownBug *race = known_named(&list, "lost-barrier");
    assert_int_equal(race->variants.items->triggers.items->count, 3);
    assert_int_equal(race->variants.items->triggers.items->same_object, 5);
    const KnownBug *harmful = known_named(&list, "wild-fill");
    assert_true(harmful->is_harmful && harmful->variants.items->is_guess);
    assert_int_equal(harmful->versions.count, 2);
    assert_int_equal(harmful->variants.items->ways.count, 2);
    known_free(&list);
}

static void what_is_written_reads_back(void **state) {
    (void)state;
    static const char *const paths[] = {"tests/samples/1/list.known", "tests/samples/2/list.known",
                                        "corpus/known"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char *once = print_list(load(paths[i]), true);
        char *twice = print_list(list_of(once), true);
        assert_string_equal(once, twice);
        free(once);
        free(twice);
    }
}

static void checks_are_written_only_when_asked_for(void **state) {
    (void)state;
    static const char text[] =
        HEADER "bug a\n" FIELDS "checked fails-otherwise 7 crash:clFinish:SIGSEGV\n" PROGRAM;
    char *with = print_list(list_of(text), true);
    char *without = print_list(list_of(text), false);
    assert_non_null(strstr(with, "\nchecked fails-otherwise 7 crash:clFinish:SIGSEGV\n"));
    assert_null(strstr(without, "checked"));
    free(with);
    free(without);
}

static bool has_way(const Variant *variant, const char *signature, bool serial) {
    Finding finding = {.serial = serial};
    string_copy_plain(finding.signature, sizeof finding.signature, signature);
    return variant_has_way(variant, &finding);
}

static void format_1_keeps_its_name_title_and_program(void **state) {
    (void)state;
    char *migrated = print_list(load("tests/samples/1/list.known"), false);
    KnownList list = list_of(migrated);
    const KnownBug *bug = known_named(&list, "short-copy");
    Program program = legal_program("buffer a 64 on=gl0\nbuffer b 64 on=gl0\ngl0 copy a -> b\n");
    assert_string_equal(bug->title, "glCopyBufferSubData leaves out the end of its range");
    assert_int_equal(bug->variants.count, 1);
    const Variant *variant = known_variant_of(bug, &program);
    assert_non_null(variant);
    assert_true(has_way(variant, "mismatch:glCopyBufferSubData:stale", true));
    assert_false(has_way(variant, "crash:glCopyBufferSubData:SIGSEGV", true));
    /* What it avoided stays out, and so does its own program, until the trigger is learnt. */
    assert_true(variant->is_guess);
    expect_trigger(variant, 0, "glCopyBufferSubData+over-64k");
    assert_int_equal(variant->triggers.count, 2);
    assert_true(trigger_is_in(&variant->triggers.items[1], &program));
    program_free(&program);
    known_free(&list);
    free(migrated);
}

static void a_start_up_crash_of_format_1_keeps_no_program_out(void **state) {
    (void)state;
    KnownList list = list_of(OLD_HEADER "bug a\n" DRIVER "signature crash:clCreateContext:SIGSEGV\n"
                                        "fencepost 1\nbuffer b 8 on=cl0\nend\n");
    const Variant *variant = list.items[0]->variants.items;
    assert_int_equal(variant->triggers.count, 0);
    assert_true(has_way(variant, "crash:clCreateContext:SIGSEGV", true));
    known_free(&list);
}

static void a_way_is_the_kind_of_failure_and_not_its_call(void **state) {
    (void)state;
    KnownList list =
        list_of(HEADER "bug a\n" FIELDS "fails crash:signal error:CL_INVALID_*\n" PROGRAM);
    const Variant *variant = list.items[0]->variants.items;
    assert_true(has_way(variant, "mismatch:clEnqueueFillImage:stale", true));
    assert_true(has_way(variant, "mismatch:clEnqueueCopyBuffer:garbage", true));
    assert_true(has_way(variant, "crash:clFinish:SIGABRT", true));
    assert_true(has_way(variant, "error:clFinish:CL_INVALID_VALUE", true));
    assert_false(has_way(variant, "mismatch:clFinish:race", false));
    assert_false(has_way(variant, "error:clFinish:CL_OUT_OF_RESOURCES", true));
    assert_false(has_way(variant, "hang:clFinish:timeout", true));
    known_free(&list);
}

/* Otherwise a campaign would keep meeting a bug that it is meant to be cured of. */
static void each_shipped_program_has_a_trigger_of_its_own_entry(void **state) {
    (void)state;
    KnownList list = load("corpus/known");
    assert_true(list.count > 0);
    for (size_t i = 0; i < list.count; i++) {
        const KnownBug *bug = list.items[i];
        for (const Variant *variant = bug->variants.items;
             variant < bug->variants.items + bug->variants.count; variant++) {
            bool has = !variant_has_own_program(variant);
            for (size_t j = 0; j < variant->triggers.count; j++)
                has |= trigger_is_in(&variant->triggers.items[j], &variant->program);
            EXPECT(has, "%s lacks its trigger:\n%s", bug->name, text_of(&variant->program));
        }
    }
    known_free(&list);
}

static size_t count_handoffs(Bridge bridge, const Triggers *avoided) {
    static const Filter all;
    Capabilities capabilities = capabilities_restrict(capabilities_unlimited(), 1U << bridge);
    size_t count = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        Attempt attempt = {&capabilities, &(Random){seed}, &all, avoided};
        Program program;
        Plan plan;
        assert_true(filter_pursue(attempt, breed, &(Stock){.blind = true}, 64, &program));
        plan_build(&plan, &program, program.check);
        count += features_collect(&plan, NULL);
        plan_free(&plan);
        program_free(&program);
    }
    return count;
}

static void nvidias_triggers_leave_every_bridge_tested(void **state) {
    (void)state;
    static Description description;
    KnownList list = load("corpus/known");
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        description.capabilities.apis[api].usable = true;
        description.drivers[api].device = (DeviceInfo){.name = "NVIDIA", .version = "580.1"};
    }
    Triggers *triggers = known_triggers(&list, &description);
    assert_true(triggers->count > 50);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        EXPECT(2 * count_handoffs(bridge, triggers) > count_handoffs(bridge, NULL), "%s",
               bridges[bridge].name);
    free(triggers);
    known_free(&list);
}

static void bad_lists_are_refused_with_line_and_cause(void **state) {
    (void)state;
    static const struct {
        const char *text, *cause;
        uint32_t line;
    } cases[] = {
        {"fencepost-known 3\n", "3", 1},
        {PROGRAM, "fencepost-known", 1},
        {HEADER FIELDS, "bug NAME", 2},
        {HEADER "bug ../up\n", "bug NAME", 2},
        {HEADER "bug a\n" FIELDS, "no program", 5},
        {HEADER "bug a\n" FIELDS PROGRAM "fails crash:signal\n", "no program", 10},
        {HEADER "bug a\n" FIELDS PROGRAM TRIGGER "bug b\n", "no program", 11},
        {HEADER "bug a\n" FIELDS PROGRAM "status fixed\n", "no program", 10},
        {HEADER "bug a\n" FIELDS PROGRAM "status fixed\nbug b\n" FIELDS PROGRAM, "no program", 11},
        {HEADER "bug a\n" FIELDS PROGRAM "checked gone 9\nbug b\n" FIELDS PROGRAM, "no program",
         11},
        {HEADER "bug a\ndriver metal x\n", "API is gl, cl", 3},
        {HEADER "bug a\ndriver gl x\nfails *\n" PROGRAM, "'version'", 5},
        {HEADER "bug a\nversion 1\nfails *\n" PROGRAM, "'driver'", 5},
        {HEADER "bug a\n" DRIVER PROGRAM, "'fails'", 5},
        {HEADER "bug a\n" FIELDS PROGRAM PROGRAM, "'fails'", 10},
        {HEADER "bug a\ntitle x\ntitle y\n", "already has a 'title'", 4},
        {HEADER "bug a\n" FIELDS "trigger\n", "its value", 6},
        {HEADER "bug a\n" FIELDS "trigger fill then lanch\n", "the nearest is 'launch'", 6},
        {HEADER "bug a\n" FIELDS "status broken\n", "status fixed", 6},
        {HEADER "bug a\n" FIELDS "replay always\n", "replay never", 6},
        {HEADER "bug a\n" FIELDS "checked gone\n", "a count", 6},
        {HEADER "bug a\n" FIELDS "checked perhaps 1\n", "gone, fails-otherwise or occurs", 6},
        {HEADER "bug a\n" FIELDS "avoid fill\n", "found 'avoid'", 6},
        {HEADER "bug a\n" FIELDS "fencepost 9\n", "programs of format", 6},
        {HEADER "bug a\n" FIELDS "fencepost 1\nbuffer b 8\n", "end", 7},
        {HEADER "bug a\n" FIELDS "fencepost 1\nbuffer b 8 bridge=cl-host\ncl0 fill b\nend\n",
         "CL-5", 8},
        {HEADER "bug a\n" FIELDS PROGRAM "bug A\n", "already", 10},
        {OLD_HEADER "bug a\n" DRIVER PROGRAM, "'signature'", 5},
        {OLD_HEADER "bug a\n" OLD_FIELDS TRIGGER, "found 'trigger'", 6},
        {OLD_HEADER "bug a\n" OLD_FIELDS "avoid fill,lanch\n", "the nearest is 'launch'", 6},
        {OLD_HEADER "bug a\n" OLD_FIELDS PROGRAM OLD_FIELDS, "bug NAME", 10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        KnownList list = {0};
        Error error = {0};
        bool is_read = known_parse(cases[i].text, strlen(cases[i].text), &list, &error);
        known_free(&list);
        EXPECT(!is_read && error.line == cases[i].line && strstr(error.message, cases[i].cause),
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_match_by_whole_words),
        cmocka_unit_test(triggers_are_in_force_until_their_bug_is_fixed),
        cmocka_unit_test(a_bug_is_gone_only_if_every_variant_is),
        cmocka_unit_test(a_later_list_adds_bugs_and_replaces_those_of_one_name),
        cmocka_unit_test(a_list_saved_in_other_ways_means_the_same),
        cmocka_unit_test(the_sample_of_format_2_opens_whole),
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(checks_are_written_only_when_asked_for),
        cmocka_unit_test(format_1_keeps_its_name_title_and_program),
        cmocka_unit_test(a_start_up_crash_of_format_1_keeps_no_program_out),
        cmocka_unit_test(a_way_is_the_kind_of_failure_and_not_its_call),
        cmocka_unit_test(each_shipped_program_has_a_trigger_of_its_own_entry),
        cmocka_unit_test(nvidias_triggers_leave_every_bridge_tested),
        cmocka_unit_test(bad_lists_are_refused_with_line_and_cause),
        cmocka_unit_test(a_list_that_ends_in_zeros_is_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
