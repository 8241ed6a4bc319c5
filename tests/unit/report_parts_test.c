/* The parts of a report, and of what campaigns keep for it. */
#include "campaign/stats.h"
#include "finding/evidence_json.h"
#include "generator/generate.h"
#include "tests/unit/support.h"
#include "triage/report/history_counts.h"
#include "triage/report/markup.h"
#include "triage/report/page/pictures.h"
#include "triage/report/page/timelines.h"

static void strings_stay_text(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"<a b=\"c\" d='e'>&amp;]]>", "&lt;a b=&quot;c&quot; d=&#39;e&#39;&gt;&amp;amp;]]&gt;"},
        {"\x1b[0m\x01\x7f\ta\r\nb\rc", "\\x1b[0m\\x01\\x7f\ta\nb\\x0dc"},
        {"caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80", "caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x98\x80"},
        {"\xff\x80 \xc0\xbc \xed\xa0\x80", "\\xff\\x80 \\xc0\\xbc \\xed\\xa0\\x80"},
        {"\xf4\x90\x80\x80 \xe2< \xe2\x82", "\\xf4\\x90\\x80\\x80 \\xe2&lt; \\xe2\\x82"},
        {"\xef\xbf\xbf \xc2\x85 \xe2\x80\xae\xe2\x80\xac %s", "\\uffff \\u0085 \\u202e\\u202c %s"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        Text text = {0};
        markup(&text, "%s", pairs[i][0]);
        assert_string_equal(text.bytes, pairs[i][1]);
        text_free(&text);
    }
}

static void figures_read_well(void **state) {
    (void)state;
    assert_string_equal(figure_count(1234567).text, "1,234,567");
    assert_string_equal(figure_count(123).text, "123");
    assert_string_equal(figure_rough(999.7).text, "1k");
    assert_string_equal(figure_rough(1250000).text, "1.2M");
    assert_string_equal(figure_rough(123456).text, "123k");
    assert_string_equal(figure_duration(59.7).text, "1 min");
    assert_string_equal(figure_duration(125).text, "2 min 5 s");
    assert_string_equal(figure_duration(8 * 3600 + 10).text, "8 h");
    assert_string_equal(figure_date(86400 * 366).text, "1971-01-02 00:00 UTC");
}

static void a_week_of_samples_is_bounded_and_even(void **state) {
    (void)state;
    enum { WEEK = 7 * 24 * 3600 };
    static History history;
    for (uint64_t second = 1; second <= WEEK; second++)
        if (history_is_due(&history, (double)second))
            history_add(&history, (Sample){(double)second, second});
    assert_in_range(history.count, MAX_SAMPLES / 2, MAX_SAMPLES - 1);
    uint64_t last = 0;
    for (size_t i = 0; i <= history.count; i++) {
        uint64_t next = i < history.count ? history.samples[i].programs : WEEK;
        assert_in_range(next - last, 0, 4 * WEEK / MAX_SAMPLES);
        last = next;
    }
}

static Evidence through_file(const Evidence *evidence) {
    char *text = evidence_file_text(evidence, "a symptom");
    EXPECT(text, "the evidence was not written");
    json_t *value = json_loads(text, 0, NULL);
    Evidence read;
    assert_true(evidence_from_json(value, &read));
    json_decref(value);
    free(text);
    return read;
}

static void expect_one_wrong_byte_kept(const Program *program, uint32_t object, Random *random) {
    Region all = region_whole(program, object);
    Region region = {object, random_below(random, all.width), random_below(random, all.height)};
    region.width = random_between(random, 1, all.width - region.x);
    region.height = random_between(random, 1, all.height - region.y);
    size_t size = region_size(program, region);
    size_t texel = object_texel_size(&program->objects[object]);
    uint8_t *expected = memory_uninitialized(size);
    fill_randomly(random, expected, size);
    uint8_t *actual = memory_copy(expected, size);
    size_t wrong = random_one_in(random, 4) ? size - 1 : random_below(random, size);
    actual[wrong] ^= 1;
    static Evidence kept;
    evidence_take(&kept, program, region, expected, actual);
    kept = through_file(&kept);

    size_t x = region.x + wrong / texel % region.width - kept.window.x;
    size_t y = region.y + wrong / texel / region.width - kept.window.y;
    EXPECT(x < kept.window.width && y < kept.window.height, "the window misses the wrong byte");
    size_t at = (y * kept.window.width + x) * texel + wrong % texel;
    assert_int_equal(kept.expected[at], expected[wrong]);
    for (size_t i = 0; i < EVIDENCE_BYTES; i++)
        assert_int_equal(kept.expected[i] ^ kept.actual[i], i == at);
    int cells = 0;
    for (size_t row = 0; row < EVIDENCE_MAP_SIDE; row++)
        cells += __builtin_popcountll(kept.map[row]);
    assert_int_equal(cells, 1);
    Text page = {0};
    pictures_draw(&page, &kept);
    EXPECT(strstr(page.bytes, "<mark>"), "the hex window does not show the wrong byte");
    text_free(&page);
    free(expected);
    free(actual);
}

static void evidence_holds_the_wrong_byte_wherever_it_is(void **state) {
    (void)state;
    Program program = legal_program("buffer a 1\nbuffer b 70001\nimage c r8 2d 301x207\n"
                                    "image d rgba32ui 2d 97x61\nimage e rg16 2d 9000x1\n"
                                    "image f rgba8 2d 1x5000\n");
    Random random = {1};
    for (uint32_t i = 0; i < 300; i++)
        expect_one_wrong_byte_kept(&program, i % (uint32_t)program.object_count, &random);
    program_free(&program);
}

static void evidence_of_a_rectangle_is_its_wrong_row(void **state) {
    (void)state;
    enum { WIDTH = 3, ROWS = 4000 };
    static uint8_t expected[ROWS][WIDTH];
    static uint8_t actual[ROWS][WIDTH] = {[ROWS - 1][1] = 7};
    static Evidence kept;
    Program program = legal_program("buffer b 70000\n");
    evidence_take(&kept, &program, (Region){.x = 5, .width = WIDTH, .height = ROWS, .pitch = 10},
                  *expected, *actual);
    kept = through_file(&kept);
    assert_int_equal(kept.window.x, 5 + 10 * (ROWS - 1));
    assert_int_equal(kept.window.width, WIDTH);
    assert_memory_equal(kept.actual, actual[ROWS - 1], WIDTH);
    program_free(&program);
}

static void evidence_that_does_not_fit_is_refused(void **state) {
    (void)state;
    static const char *const changes[] = {
        "{\"texel_format\": \"rgb9\"}",
        "{\"texel_format\": null}",
        "{\"actual\": \"00\"}",
        "{\"expected\": \"zz000000\"}",
        "{\"map\": []}",
        "{\"map\": [\"#.\", 3]}",
        "{\"window\": {\"x\": 1, \"y\": 0, \"width\": 2, \"height\": 2}}",
        "{\"window\": {\"x\": 0, \"y\": 0, \"width\": 65536, \"height\": 65536}}",
        "{\"compared\": {\"x\": -1, \"y\": 0, \"width\": 9, \"height\": 9}}",
    };
    static Evidence evidence;
    assert_null(evidence_file_text(&evidence, ""));
    Program program = legal_program("image t r8 2d 2x2\n");
    evidence_take(&evidence, &program, region_whole(&program, 0), (uint8_t[4]){0}, (uint8_t[4]){1});
    char *text = evidence_file_text(&evidence, "");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        json_t *value = json_loads(text, 0, NULL);
        assert_true(evidence_from_json(value, &evidence));
        assert_int_equal(json_object_update_new(value, json_loads(changes[i], 0, NULL)), 0);
        EXPECT(!evidence_from_json(value, &evidence), "%s was accepted", changes[i]);
        json_decref(value);
    }
    free(text);
    program_free(&program);
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void timelines_have_each_kind_of_edge(void **state) {
    (void)state;
    Program program = legal_program("buffer b 64 bridge=cuda-gl\ngl0 fill b\ncu0 acquire b\n"
                                    "cu0 launch add b\ncu0 signal e\ncu1 wait e\ncu1 check b\n"
                                    "cu1 finish\ncu0 release b\ngl0 check b\n");
    Text page = {0};
    timelines_draw(&page, &program, (Marks){6, 3, 5});
    static const char *const parts[] = {"order \" data-from=\"1\" data-to=\"2\"",
                                        "signal lost\" data-from=\"4\" data-to=\"5\"",
                                        "order \" data-from=\"7\" data-to=\"8\"",
                                        "order \" data-from=\"8\" data-to=\"9\"",
                                        "fails\" data-step=\"6\"",
                                        "other\" data-step=\"3\"",
                                        "wait\" data-step=\"5\""};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        EXPECT(occurrences(page.bytes, parts[i]) == 1, "no %s in %s", parts[i], page.bytes);
    assert_int_equal(occurrences(page.bytes, "class=\"lane "), 3);
    text_free(&page);
    program_free(&program);
}

static void any_program_is_drawn_with_its_failing_step(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    for (uint64_t seed = 0; seed < 200; seed++) {
        Program program;
        generate_from_seed(seed, &capabilities, &program);
        Random random = {seed};
        /* A damaged finding may name a step that its program lacks. */
        Marks marks = {random_below(&random, program.step_count + 3),
                       random_below(&random, program.step_count + 3), UINT32_MAX};
        Text page = {0};
        timelines_draw(&page, &program, marks);
        bool exists = marks.failing - 1 < program.step_count &&
                      !action_is_block_mark(program.steps[marks.failing - 1].action);
        assert_int_equal(occurrences(page.bytes, "fails\" data-step"), exists);
        assert_in_range(occurrences(page.bytes, "data-step"), 1, 36);
        text_free(&page);
        program_free(&program);
    }
}

/* Returns whether the text was split. */
static bool take_history(HistoryCounts *counts, const char *written) {
    Text text = {0};
    Text combinations = {0};
    text_add(&text, written);
    history_counts_split(&text, &combinations);
    json_t *history = json_loadb(text.bytes, text.size, 0, NULL);
    bool is_split = combinations.size;
    if (history) {
        history_counts_take(counts, history, &combinations);
        assert_int_equal(json_object_size(history), 1);
    }
    json_decref(history);
    text_free(&combinations);
    text_free(&text);
    return is_split;
}

static void histories_add_up_however_they_are_laid_out(void **state) {
    (void)state;
    Combination tried = {BRIDGE_CL_HOST, action_find_via(API_CL, VERB_FILL, "upload"), CL_WAIT_HOST,
                         action_find_check(API_GL, KIND_BUFFER)};
    HistoryCounts *counts = history_counts_new();
    char *compact = string_format("{\"samples\":[{\"combinations\":1}],\"calls\":{\"glFinish\":2},"
                                  "\"combinations\":{\"later\":{\"a\":{}},"
                                  "\"cl-host\":{\"%s\":{\"%s\":{\"unknown\":1,\"%s\":21}}}}}",
                                  combination_part_name(tried.sync).text,
                                  combination_part_name(tried.producer).text,
                                  combination_part_name(tried.consumer).text);
    json_t *value = json_loads(compact, 0, NULL);
    char *indented = json_dumps(value, JSON_INDENT(2) | JSON_SORT_KEYS);
    assert_true(take_history(counts, compact));
    assert_false(take_history(counts, indented));
    for (size_t size = strlen(compact); size-- > 0;) {
        compact[size] = '\0';
        assert_false(take_history(counts, compact));
    }
    assert_int_equal(combinations_count(&counts->combinations, tried), 42);
    assert_int_equal(json_integer_value(json_object_get(counts->calls, "glFinish")), 4);
    history_counts_free(counts);
    json_decref(value);
    free(indented);
    free(compact);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_stay_text),
        cmocka_unit_test(figures_read_well),
        cmocka_unit_test(a_week_of_samples_is_bounded_and_even),
        cmocka_unit_test(evidence_holds_the_wrong_byte_wherever_it_is),
        cmocka_unit_test(evidence_of_a_rectangle_is_its_wrong_row),
        cmocka_unit_test(evidence_that_does_not_fit_is_refused),
        cmocka_unit_test(timelines_have_each_kind_of_edge),
        cmocka_unit_test(any_program_is_drawn_with_its_failing_step),
        cmocka_unit_test(histories_add_up_however_they_are_laid_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
