/* Keeps docs/programs.md and docs/rules.md in step with the code. Run from the repository root. */
#include "base/file.h"
#include "program/frames.h"
#include "program/queues.h"
#include "tests/unit/support.h"

static char *read_page(const char *path) {
    Text text = {0};
    Error error;
    EXPECT(file_read(path, MAX_TEXT_SIZE, &text, &error), "%s %s", path, error.message);
    return text_take(&text);
}

static void expect_legal_examples(const char *path) {
    char *page = read_page(path);
    size_t examples = 0;
    for (const char *at = page; (at = strstr(at, "```\nfencepost")); examples++) {
        at += strlen("```\n");
        Program program;
        Error error;
        EXPECT(legality_parse(at, strcspn(at, "`"), &program, &error), "example %zu, line %u: %s",
               examples + 1, error.line, error.message);
        program_free(&program);
    }
    assert_true(examples > 0);
    free(page);
}

static void the_example_programs_are_legal(void **state) {
    (void)state;
    expect_legal_examples("docs/programs.md");
    expect_legal_examples("docs/layouts.md");
    expect_legal_examples("docs/leaks.md");
    expect_legal_examples("docs/breaches.md");
    expect_legal_examples("docs/lifetimes.md");
}

static void expect_word(const char *page, const char *before, const char *word) {
    char *quoted = string_format("`%s%s", before, word);
    EXPECT(strstr(page, quoted), "docs/programs.md does not have %s`", quoted);
    free(quoted);
}

static void every_word_of_the_format_is_described(void **state) {
    (void)state;
    char *page = read_page("docs/programs.md");
    for (size_t i = 0; i < ACTION_COUNT; i++) {
        expect_word(page, "", verb_names[actions[i].verb]);
        if (actions[i].via)
            expect_word(page, "", actions[i].via);
    }
    for (size_t i = 0; i < BRIDGE_COUNT; i++)
        expect_word(page, "", bridges[i].name);
    for (size_t i = 0; i < ACCESS_COUNT; i++)
        expect_word(page, "", access_names[i]);
    for (size_t i = 0; i < PROFILE_COUNT; i++)
        expect_word(page, "profile ", profile_names[i]);
    for (size_t i = 0; i < LAYOUT_COUNT; i++)
        expect_word(page, "", layout_names[i]);
    for (size_t i = 0; i < STREAM_KIND_COUNT; i++)
        expect_word(page, "kind=", stream_kind_names[i]);
    for (size_t i = 0; i < COUNT_OF(queue_order_names); i++)
        expect_word(page, "order=", queue_order_names[i]);
    for (size_t i = 0; i < USE_COUNT; i++)
        expect_word(page, "", use_names[i]);
    for (size_t i = 0; i < KERNEL_COUNT; i++)
        expect_word(page, "launch ", kernel_names[i]);
    free(page);
}

static void every_rule_is_listed_and_policy_is_marked(void **state) {
    (void)state;
    char *page = read_page("docs/rules.md");
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        char *start = string_format("\n| %s |", rules[rule].id);
        const char *row = strstr(page, start);
        EXPECT(row, "docs/rules.md has no row for %s", rules[rule].id);
        bool marked = memmem(row, strcspn(row + 1, "\n"), "**policy**", strlen("**policy**"));
        EXPECT(marked == rules[rule].policy, "%s is marked wrongly", rules[rule].id);
        free(start);
    }
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_programs_are_legal),
        cmocka_unit_test(every_word_of_the_format_is_described),
        cmocka_unit_test(every_rule_is_listed_and_policy_is_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
