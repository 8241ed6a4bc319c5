#include "cli/replay_junit.h"

#include "triage/fields.h"
#include "triage/report/suite.h"

static bool is_known(const json_t *entry) {
    const json_t *findings = json_object_get(entry, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (!json_is_true(json_object_get(json_array_get(findings, i), "known")))
            return false;
    return true;
}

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

static void add_entry(Suite *suite, const json_t *entry, bool excuses_known) {
    const json_t *unmet = json_array_get(json_object_get(entry, "unmet"), 0);
    CaseResult result = CASE_SKIPPED;
    Text message = {0};
    Text body = {0};
    if (field_count(entry, "failures")) {
        result = excuses_known && is_known(entry) ? CASE_SKIPPED : CASE_FAILED;
        describe_failure(entry, &message, &body);
    } else if (field_count(entry, "runs")) {
        result = CASE_PASSED;
        text_format(&message, "runs: %llu", (unsigned long long)field_count(entry, "runs"));
    } else if (unmet) {
        text_format(&message, "it needs %s", field_text(unmet, "need"));
    } else {
        result = CASE_BROKEN;
        text_add(&message, "the replay ended before its first run");
    }
    suite_add(suite, "replay", field_text(entry, "input"), result, text_string(&message),
              text_string(&body));
    text_free(&message);
    text_free(&body);
}

void replay_write_junit(const json_t *entries, bool excuses_known, double seconds, Text *xml) {
    Suite suite = {0};
    for (size_t i = 0; i < json_array_size(entries); i++)
        add_entry(&suite, json_array_get(entries, i), excuses_known);
    suite_finish(&suite, seconds, "", xml);
}
