#include "cli/replay/junit.h"

#include "base/json_field.h"
#include "cli/replay/regression.h"
#include "cli/replay/untested.h"
#include "triage/report/verdict/junit_writer.h"

static void describe_failure(const json_t *entry, Text *message, Text *body) {
    const json_t *findings = json_object_get(entry, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *known = field_text(finding, "known_as");
        text_format(message, "%s%s%s", i ? "; " : "", *known ? "the known bug " : "",
                    *known ? known : field_text(finding, "signature"));
        text_format(body, "%s\n%s\n%s", field_text(finding, "signature"),
                    field_text(finding, "symptom"), field_text(finding, "detail"));
    }
}

static void describe_needs(const json_t *unmet, Text *message) {
    for (size_t i = 0; i < json_array_size(unmet); i++) {
        const char *need = field_text(json_array_get(unmet, i), "need");
        if (field_find(unmet, "need", need) == json_array_get(unmet, i))
            text_format(message, "%s%s", i ? "; " : "it needs ", need);
    }
}

static void describe_others(const json_t *others, Text *message) {
    FOR_EACH_ITEM (other, others)
        text_format(message, "; apart from that, %s failed with %s", field_text(other, "program"),
                    field_text(other, "signature"));
}

static void add_entry(Suite *suite, const json_t *entry, bool excuses_known) {
    CaseResult result = CASE_SKIPPED;
    Text message = {0};
    Text body = {0};
    bool is_excused = excuses_known && replay_shows_only_known(entry);
    /* The message of a case that is excused names the bug already. */
    Text *verdict = is_excused ? &body : &message;
    if (field_count(entry, "runs"))
        regression_print(json_object_get(entry, "known_bug"), verdict);
    text_add(verdict, !verdict->size ? "" : is_excused ? "\n" : "; ");
    if (field_count(entry, "failures")) {
        result = is_excused ? CASE_SKIPPED : CASE_FAILED;
        describe_failure(entry, &message, &body);
    } else if (*field_text(entry, "cut_short")) {
        result = CASE_BROKEN;
        text_format(&message, "no verdict: %s", field_text(entry, "cut_short"));
    } else if (field_count(entry, "runs")) {
        result = CASE_PASSED;
        text_format(&message, "runs: %llu", (unsigned long long)field_count(entry, "runs"));
    } else {
        describe_needs(json_object_get(entry, "unmet"), &message);
    }
    describe_others(json_object_get(entry, "other_findings"), &message);
    junit_writer_add(suite, "replay", field_text(entry, "input"), result, text_string(&message),
                     text_string(&body));
    text_free(&message);
    text_free(&body);
}

void replay_write_junit(const json_t *results, bool excuses_known, double seconds, Text *xml) {
    const json_t *entries = json_object_get(results, "inputs");
    const json_t *checks = json_object_get(results, "failed_checks");
    const json_t *not_tested = json_object_get(results, "not_tested");
    Suite suite = {0};
    Text remarks = {0};
    FOR_EACH_ITEM (check, checks)
        junit_writer_add(&suite, "gate", field_text(check, "name"), CASE_FAILED,
                         field_text(check, "message"), field_text(check, "detail"));
    FOR_EACH_ITEM (entry, entries)
        add_entry(&suite, entry, excuses_known);
    /* The inputs that these concern have a case each, so more cases would count them twice. */
    FOR_EACH_ITEM (entry, not_tested)
        text_format(&remarks, "Not tested: %s: %s\n", field_text(entry, "what"),
                    field_text(entry, "why"));
    junit_writer_finish(&suite, seconds, text_string(&remarks), xml);
    text_free(&remarks);
}
