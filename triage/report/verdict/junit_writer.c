#include "triage/report/verdict/junit_writer.h"

#include "triage/report/markup.h"

void junit_writer_add(Suite *suite, const char *group, const char *name, CaseResult result,
                      const char *message, const char *body) {
    static const char *const elements[] = {"", "failure", "error", "skipped"};
    suite->counts[result]++;
    suite->total++;
    markup(&suite->cases, "    <testcase classname=\"fencepost.%s\" name=\"%s\" time=\"0\">\n",
           group, name);
    if (result == CASE_PASSED)
        markup(&suite->cases, "      <system-out>%s</system-out>\n", message);
    else
        markup(&suite->cases, "      <%s message=\"%s\">%s</%s>\n", elements[result], message, body,
               elements[result]);
    markup(&suite->cases, "    </testcase>\n");
}

void junit_writer_finish(Suite *suite, double seconds, const char *remarks, Text *xml) {
    markup(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    /* The JUnit schema allows `skipped` only on the inner element. */
    for (int inner = 0; inner < 2; inner++) {
        markup(xml, "%s<%s name=\"fencepost\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" ",
               inner ? "  " : "", inner ? "testsuite" : "testsuites", suite->total,
               suite->counts[CASE_FAILED], suite->counts[CASE_BROKEN]);
        if (inner)
            markup(xml, "skipped=\"%zu\" ", suite->counts[CASE_SKIPPED]);
        markup(xml, "time=\"%.1f\">\n", seconds);
    }
    text_add(xml, text_string(&suite->cases));
    markup(xml, "    <system-err>%s</system-err>\n  </testsuite>\n</testsuites>\n", remarks);
    text_free(&suite->cases);
}
