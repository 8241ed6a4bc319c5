/* The words of --focus and --exclude, and that the generator keeps to them. Run from the root. */
#include "base/file.h"
#include "generator/coverage/features.h"
#include "generator/filter/strategy.h"
#include "tests/unit/support.h"

enum { PROGRAMS = 6, TRIES = 2000 };

static Term term_from(const char *text) {
    Term term;
    Error error;
    EXPECT(term_parse(text, &term, &error), "%s: %s", text, error.message);
    return term;
}

/* `expected` has the number of each step that matches, and then the name of each object. */
static void expect_matches(const char *text, const char *expected) {
    Program program = legal_program("buffer b0 4096 on=cl0\n"
                                    "image t0 rgba8 2d 4x4 on=gl0\n"
                                    "cl0 fill b0[0:3] seed=1 via=upload\n"
                                    "cl0 copy b0[0:1028] -> b0[2048:3076]\n"
                                    "cl0 finish\n"
                                    "cl1 check b0\n"
                                    "repeat 1\n"
                                    "gl0 fill t0 seed=2 via=upload\n"
                                    "done\n");
    Plan plan;
    Text found = {0};
    Term term = term_from(text);
    plan_build(&plan, &program, CHECK_END);
    StepAttributes *rows = attributes_of_plan(&plan);
    for (size_t i = 0; i < step_attributes_count(&plan); i++) {
        if (term_matches(&term, &rows[i]) && i < plan.count)
            text_format(&found, "%u", plan.operations[i].index + 1);
        else if (term_matches(&term, &rows[i]))
            text_format(&found, " %s", program.objects[i - plan.count].name);
    }
    EXPECT(strcmp(text_string(&found), expected) == 0, "%s matches '%s'", text,
           text_string(&found));
    text_free(&found);
    free(rows);
    plan_free(&plan);
    program_free(&program);
}

static void words_mean_what_the_manual_says(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"fill", "16"},          {"FILL + Cl", "1"},     {"upload", "16"},
        {"via=upload", "16"},    {"clFinish", "3"},      {"clenqueuecopybuffer", "24"},
        {"images", "6 t0"},      {"rgba8", "6 t0"},      {"texel-4+unorm+fill", "6"},
        {"in-cl", "124 b0"},     {"unaligned", "1"},     {"offset", "2"},
        {"whole", "46"},         {"over-1k", "24"},      {"up-to-64", "16"},
        {"one-object", "2"},     {"two-objects", ""},    {"hand-off", "4"},
        {"after-fill", "2"},     {"after-copy", "4"},    {"repeat", "6"},
        {"threads", ""},         {"shared", ""},         {"core", "12346 b0 t0"},
        {"fill+not-image", "1"}, {"fill|finish", "136"}, {"object", " b0 t0"},
        {"object+image", " t0"}, {"in-flight", "2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_matches(cases[i][0], cases[i][1]);
}

static void a_wrong_word_is_refused_with_the_nearest(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"lanch", "the nearest is 'launch'"},
        {"copy+clEnqueueCopyBufer", "the nearest is 'clEnqueueCopyBuffer'"},
        {"", "a word is missing"},
        {"copy+", "a word is missing"},
        {"copy+fill", "no step is all of"},
        {"copy|fil", "is not a step"},
        {"not-copy", "is not a step"},
        {"\x1b[2Jaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "'?[2J"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Term term;
        Error error;
        assert_false(term_parse(cases[i][0], &term, &error));
        EXPECT(strstr(error.message, cases[i][1]), "%s", error.message);
    }
}

/* So that what the summary says is avoided can be given to --exclude. */
static void what_is_printed_reads_back(void **state) {
    (void)state;
    for (size_t row = HOST_FILL; row < ACTION_COUNT; row++) {
        Text text = {0};
        Term own = term_of((uint32_t)row, attribute_set_with((AttributeSet){0}, ATTRIBUTE_ES));
        term_print(&own, &text);
        Term term = term_from(text.bytes);
        EXPECT(action_set_has(&term.actions, row) &&
                   attribute_set_has(term.attributes, ATTRIBUTE_ES),
               "%s", text.bytes);
        text_free(&text);
    }
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        AttributeSet named = term_from(attribute_name(attribute)).attributes;
        for (Attribute other = 0; other < ATTRIBUTE_COUNT; other++)
            EXPECT(attribute_set_has(named, other) == (other == attribute), "%s",
                   attribute_name(attribute));
    }
}

/* Formats, ways, calls and kinds of breach are on other pages, to which this one points. */
static void every_feature_is_in_the_manual(void **state) {
    (void)state;
    Text page = {0};
    Error error;
    assert_true(file_read("docs/aiming.md", MAX_TEXT_SIZE, &page, &error));
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        bool is_breach = attribute >= ATTRIBUTE_BREACH_KINDS && attribute < ATTRIBUTE_CHURN;
        char *quoted = is_breach ? memory_copy_string("`breach=")
                                 : string_format("`%s`", attribute_name(attribute));
        EXPECT((attribute >= ATTRIBUTE_FORMATS && attribute < ATTRIBUTE_CHANNEL_TYPES) ||
                   strstr(page.bytes, quoted),
               "docs/aiming.md lacks %s", quoted);
        free(quoted);
    }
    text_free(&page);
}

/* Judged by the text of the programs, which knows nothing of terms. */
static void expect_aimed(const char *focus, const char *exclude, const char *has,
                         const char *lacks) {
    static const uint8_t hits[FEATURE_COUNT];
    ModelDevice device = device_number(BRIDGE_COUNT);
    Filter *filter = memory_zeroed(1, sizeof *filter);
    if (focus)
        filter->focus.items[filter->focus.count++] = term_from(focus);
    if (exclude)
        filter->excluded.items[filter->excluded.count++] = term_from(exclude);
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        Program program;
        Stock stock = {hits, .blind = seed % 2};
        Attempt attempt = {&device.capabilities, &(Random){seed}, filter};
        assert_true(filter_pursue(attempt, breed, &stock, TRIES, &program));
        expect_runnable(&program, &device);
        char *text = text_of(&program);
        EXPECT((!has || strstr(text, has)) && (!lacks || !strstr(text, lacks)), "%s", text);
        /* Witnesses are checks that the text does not show. */
        Plan plan;
        plan_build(&plan, &program, program.check);
        assert_false(exclude && strcmp(exclude, "check") == 0 && plan.checked_count);
        plan_free(&plan);
        free(text);
        program_free(&program);
    }
    free(filter);
}

static void programs_have_the_focus_and_nothing_excluded(void **state) {
    (void)state;
    expect_aimed("glBlitFramebuffer", NULL, "via=blit", NULL);
    expect_aimed("cuCtxSynchronize", NULL, "via=context", NULL);
    expect_aimed("copy+rgba16ui", NULL, "rgba16ui", NULL);
    expect_aimed("out-of-order", "finish", "order=any", " finish ");
    expect_aimed("stalls", "threads", " stall ", "thread=");
    expect_aimed("hand-off", "wait", NULL, " wait ");
    expect_aimed("launch", "barrier", " launch ", " barrier ");
    expect_aimed("cuda-gl", "acquire", "cuda-gl", " acquire ");
    expect_aimed("egl-stream", "signal", "stream ", " signal ");
    expect_aimed("opaque-fd", "semaphore", "opaque-fd", "via=semaphore");
    expect_aimed(NULL, "images", NULL, "\nimage ");
    expect_aimed(NULL, "stall", NULL, " stall ");
    expect_aimed(NULL, "check", NULL, " check ");
}

static void an_impossible_filter_ends(void **state) {
    (void)state;
    static const uint8_t hits[FEATURE_COUNT];
    static Filter filter = {.focus.count = 1, .excluded.count = 1};
    Capabilities capabilities = capabilities_unlimited();
    Program program;
    filter.focus.items[0] = term_from("blit");
    filter.excluded.items[0] = term_from("copy");
    assert_false(filter_pursue((Attempt){&capabilities, &(Random){1}, &filter}, breed,
                               &(Stock){hits}, 20, &program));
}

/* The second trigger leaves the focus nothing, which is no reason to give up the first. */
static void what_is_avoided_gives_way_from_the_end(void **state) {
    (void)state;
    static const uint8_t hits[FEATURE_COUNT];
    static Filter filter = {.focus.count = 1};
    static Triggers avoided = {.count = 2};
    static Terms dearest = {.count = 1};
    ModelDevice device = device_number(BRIDGE_COUNT);
    filter.focus.items[0] = term_from("clEnqueueFillBuffer");
    dearest.items[0] = term_from("clEnqueueFillBuffer+over-256");
    avoided.items[0] = (Trigger){1, {dearest.items[0]}};
    avoided.items[1] = (Trigger){1, {filter.focus.items[0]}};
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        Program program;
        Plan plan;
        Attempt attempt = {&device.capabilities, &(Random){seed}, &filter, &avoided};
        assert_true(filter_pursue(attempt, breed, &(Stock){hits}, TRIES, &program));
        plan_build(&plan, &program, program.check);
        assert_true(filter_admits(&filter, &plan));
        assert_false(terms_match_any(&dearest, &plan));
        plan_free(&plan);
        program_free(&program);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_mean_what_the_manual_says),
        cmocka_unit_test(a_wrong_word_is_refused_with_the_nearest),
        cmocka_unit_test(what_is_printed_reads_back),
        cmocka_unit_test(every_feature_is_in_the_manual),
        cmocka_unit_test(programs_have_the_focus_and_nothing_excluded),
        cmocka_unit_test(an_impossible_filter_ends),
        cmocka_unit_test(what_is_avoided_gives_way_from_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
