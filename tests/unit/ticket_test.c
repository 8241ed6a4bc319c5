/* The words of a finding: its title, its trigger, its calls and its sources. Run from the
 * repository root. */
#include "base/file.h"
#include "finding/calls.h"
#include "finding/wording.h"
#include "oracle/legality/legality.h"
#include "tests/unit/support.h"
#include "triage/report/campaign_dir.h"
#include "triage/report/ticket/citations.h"
#include "triage/report/ticket/markdown.h"
#include "triage/report/ticket/ticket.h"
#include "triage/trigger/workaround.h"

#include <ctype.h>
#include <stdio.h>

static Finding finding_of(FindingKind kind, const char *call, const char *cause) {
    Finding finding = {.kind = kind, .api = call[0] == 'g' ? API_GL : API_CL};
    snprintf(finding.call, sizeof finding.call, "%s", call);
    snprintf(finding.cause, sizeof finding.cause, "%s", cause);
    snprintf(finding.signature, sizeof finding.signature, "%s:%s:%s", finding_kind_names[kind],
             call, cause);
    for (char *space = finding.signature; (space = strchr(space, ' '));)
        *space = '-';
    return finding;
}

static void titles_are_in_the_words_of_the_api(void **state) {
    (void)state;
    static const struct {
        FindingKind kind;
        const char *call, *cause, *trigger, *title;
    } cases[] = {
        {FINDING_ERROR, "clEnqueueCopyBuffer", "no error for source-before",
         "copy+sub-buffer+from-view+breach=source-before",
         "clEnqueueCopyBuffer gives no error for a source region that starts before its object, on "
         "a sub-buffer"},
        {FINDING_ERROR, "clEnqueueMapImage", "no error for size", NULL,
         "clEnqueueMapImage gives no error for a size of 0"},
        {FINDING_ERROR, "glBufferSubData", "GL_INVALID_ENUM for size", NULL,
         "glBufferSubData gives the wrong error, GL_INVALID_ENUM, for a size of -1"},
        {FINDING_ERROR, "clWaitForEvents", "no error for late-failure", NULL,
         "clWaitForEvents gives no error for a wait for a user event that then fails"},
        {FINDING_CRASH, "clEnqueueCopyBufferRect", "SIGSEGV", "copy+over-1k+sub-buffer+to-view",
         "clEnqueueCopyBufferRect crashes (SIGSEGV) with a sub-buffer as the destination and more "
         "than 1 KiB"},
        {FINDING_MISMATCH, "clEnqueueNDRangeKernel", "stale", "launch+r16f",
         "clEnqueueNDRangeKernel leaves old data with the format R16F"},
        {FINDING_LEAK, "churn", "descriptors", NULL,
         "A long run of the 'churn' workload leaks file descriptors"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Finding finding = finding_of(cases[i].kind, cases[i].call, cases[i].cause);
        Trigger trigger;
        Text title = {0};
        assert_true(!cases[i].trigger || trigger_parse(cases[i].trigger, &trigger, &(Error){0}));
        finding_print_title(&finding, cases[i].trigger ? &trigger : NULL, &title);
        assert_string_equal(title.bytes, cases[i].title);
        text_free(&title);
    }
}

static void every_feature_has_words(void **state) {
    (void)state;
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        Text words = {0};
        wording_attribute(attribute, API_GL, &words);
        EXPECT(words.size && strcmp(words.bytes, attribute_name(attribute)) != 0, "%s has no words",
               attribute_name(attribute));
        text_free(&words);
    }
}

/* Each number of a source, and each name with a capital or an underscore in it, is in the rule's
 * row. */
static void expect_in_row(const char *source, const char *row, const char *id) {
    char *copy = memory_copy_string(source);
    const char *before = "";
    for (char *rest = copy, *word; (word = strsep(&rest, " ,;\""));
         before = *word ? word : before) {
        bool is_version = strcmp(before, "OpenGL") == 0 || strcmp(before, "OpenCL") == 0 ||
                          strcmp(before, "EGL") == 0 || strcmp(before, "CUDA") == 0;
        bool is_name =
            strchr(word, '_') || (islower((unsigned char)*word) && strpbrk(word, "ABCDEFGRSW"));
        if (is_name || (isdigit((unsigned char)*word) && !is_version))
            EXPECT(strstr(row, word), "docs/rules.md does not cite %s for %s", word, id);
    }
    free(copy);
}

static void rules_have_the_sources_of_the_manual(void **state) {
    (void)state;
    Text page = {0};
    assert_true(file_read("docs/rules.md", MAX_TEXT_SIZE, &page, NULL));
    for (Rule rule = 0; rule < RULE_COUNT; rule++) {
        const char *source = citation_of_rule(rules[rule].id);
        char *start = string_format("\n| %s |", rules[rule].id);
        const char *found = strstr(page.bytes, start);
        EXPECT(found && (source || rules[rule].policy), "%s has no source", rules[rule].id);
        char *row = string_format("%.*s", (int)strcspn(found + 1, "\n"), found + 1);
        expect_in_row(source ? source : "", row, rules[rule].id);
        free(row);
        free(start);
    }
    text_free(&page);
}

static void strings_stay_text_in_markdown(void **state) {
    (void)state;
    Text text = {0};
    Text lines = {0};
    markdown_add_text(&text, "- GL_RGBA8 _a_ *b* [c](d) <e> `f` @g #1\n# h");
    assert_string_equal(text.bytes,
                        "\\- GL_RGBA8 \\_a\\_ \\*b\\* \\[c\\](d) \\<e\\> \\`f\\` \\@g \\#1 \\# h");
    text_clear(&text);
    text_add(&lines, "```\r\n<b>\r# c\n\nd");
    markdown_add_block(&text, "Output:", &lines);
    assert_string_equal(text.bytes, "\nOutput:\n\n    ```\n    <b>\n    # c\n\n    d\n");
    text_free(&text);
    text_free(&lines);
}

static void a_trace_is_cut_to_the_calls_that_matter(void **state) {
    (void)state;
    static const char trace[] =
        "set-up        glBindBuffer(GL_COPY_WRITE_BUFFER, buffer1)\n"
        "set-up        glBufferData(GL_COPY_WRITE_BUFFER, 16, pointer, GL_STREAM_READ)\n"
        "set-up        glBindTexture(GL_TEXTURE_2D, texture7)\n"
        "set-up        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST)\n"
        "set-up        glTexStorage2D(GL_TEXTURE_2D, 1, GL_R8, 4, 2)\n"
        "a driver's warning (of something)\n"
        "step    1     thread 2 glFlush() ...\n"
        "step    2     thread 1 clRetainEvent(event1) = 0\n"
        "step    2     thread 1 clFinish(queue1) = 0\n"
        "step    1     thread 2 glFlush()\n"
        "tear-down     glFinish()\n"
        "tear-down     glDeleteTextures(1, &texture7)worker: a.c:1: f(): Assertion failed.\n"
        "It failed, and runs again with a wait after every step:\n"
        "step    1     glFlush()\n";
    Finding finding = finding_of(FINDING_CRASH, "glDeleteTextures", "SIGSEGV");
    json_t *calls = calls_from_trace(trace, &finding);
    Text text = {0};
    FOR_EACH_ITEM (call, calls)
        text_format(&text, "%s: %s\n", field_text(call, "place"), field_text(call, "call"));
    assert_string_equal(text.bytes, "set-up: glBindTexture(GL_TEXTURE_2D, texture7)\n"
                                    "set-up: glTexStorage2D(GL_TEXTURE_2D, 1, GL_R8, 4, 2)\n"
                                    "step 2, thread 1: clFinish(queue1) = CL_SUCCESS\n"
                                    "step 1, thread 2: glFlush()\n"
                                    "tear-down: glDeleteTextures(1, &texture7)\n");
    text_free(&text);
    json_decref(calls);
}

static void a_workaround_has_passed_and_never_failed(void **state) {
    (void)state;
    Trigger trigger;
    assert_true(trigger_parse("copy+pitched+mipmapped+mutable", &trigger, &(Error){0}));
    AttributeSet all = trigger.steps->attributes;
    AttributeSet unpitched = attribute_set_without(all, ATTRIBUTE_PITCHED, ATTRIBUTE_PITCHED + 1);
    AttributeSet immutable = attribute_set_without(all, ATTRIBUTE_MUTABLE, ATTRIBUTE_MUTABLE + 1);
    const Example examples[] = {
        {{all}, true}, {{unpitched}, false}, {{immutable}, false}, {{immutable}, true}};
    Workarounds workarounds = {0};
    workarounds_note_examples(&workarounds, &trigger, examples, COUNT_OF(examples));
    assert_true(attribute_set_equal(workarounds.without,
                                    attribute_set_with((AttributeSet){0}, ATTRIBUTE_PITCHED)));
}

static void a_report_has_only_advice_and_sources_that_apply(void **state) {
    (void)state;
    Finding finding = finding_of(FINDING_MISMATCH, "glReadPixels", "stale");
    SavedFinding saved = {.finding = &finding, .title = "A title", .driver = "A driver"};
    const char *program = "fencepost 1\nbuffer b 4 on=gl0\nend\n";
    Text text = {0};
    assert_true(legality_parse(program, strlen(program), &saved.program, &(Error){0}));
    saved.json = json_pack("{s{ss} s[{ss ss}] s{s[{ss s[ss]}] s[s]}}", "trigger", "matters",
                           "glReadPixels|glGetTextureSubImage", "rules", "id", "VIEW-1", "text",
                           "views", "workarounds", "instead", "call", "glReadPixels", "pass",
                           "glGetTextureSubImage", "glCopyImageSubData", "without", "up-to-4");
    ticket_write(&saved, &text);
    assert_non_null(strstr(text.bytes, "- Use glCopyImageSubData in place of glReadPixels.\n"));
    assert_non_null(strstr(text.bytes, "- Avoid a size of at most 4 bytes.\n"));
    assert_non_null(strstr(text.bytes, "- views (OpenGL 4.6, sections 8.9, 8.18)\n"));
    json_decref(saved.json);
    program_free(&saved.program);
    text_free(&text);
}

static void findings_are_grouped_by_driver_with_the_worst_first(void **state) {
    (void)state;
    Finding leak = finding_of(FINDING_LEAK, "glFlush", "heap");
    Finding crash = finding_of(FINDING_CRASH, "clFlush", "SIGSEGV");
    Finding wrong = finding_of(FINDING_MISMATCH, "glFlush", "stale");
    json_t *json = json_object();
    SavedFinding findings[] = {{"6", json, &wrong, .driver = "a", .known = true},
                               {"5", json, &wrong, .driver = "a", .is_earlier = true},
                               {"4", json, &leak, .driver = "a"},
                               {"3", json, &crash, .driver = "a"},
                               {"2", json, &leak, .driver = "b"},
                               {"1", json, &wrong, .driver = "b"}};
    saved_sort(findings, COUNT_OF(findings));
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        assert_int_equal(*findings[i].id, '1' + i);
    json_decref(json);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(titles_are_in_the_words_of_the_api),
        cmocka_unit_test(every_feature_has_words),
        cmocka_unit_test(rules_have_the_sources_of_the_manual),
        cmocka_unit_test(strings_stay_text_in_markdown),
        cmocka_unit_test(a_trace_is_cut_to_the_calls_that_matter),
        cmocka_unit_test(a_workaround_has_passed_and_never_failed),
        cmocka_unit_test(a_report_has_only_advice_and_sources_that_apply),
        cmocka_unit_test(findings_are_grouped_by_driver_with_the_worst_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
