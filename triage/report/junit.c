/* A new finding is a failure, and a known bug is skipped. A bridge passes if it ran and has no new
 * finding. What keeps the folder from being a verdict, such as a damaged finding, is an error. */
#include "triage/report/machine.h"
#include "triage/report/markup.h"
#include "triage/report/report.h"
#include "triage/report/ticket.h"

#include <stdlib.h>
#include <string.h>

typedef enum { CASE_PASSED, CASE_FAILED, CASE_BROKEN, CASE_SKIPPED, CASE_RESULT_COUNT } Result;

typedef struct {
    Text cases;
    size_t counts[CASE_RESULT_COUNT], total;
} Suite;

static void add_case(Suite *suite, const char *group, const char *name, Result result,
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

/* Returns the bridges that cannot be said to have passed. */
static BridgeSet add_finding(Suite *suite, const Filed *filed) {
    Text body = {0};
    BridgeSet shared = 0;
    if (filed->json)
        ticket_write(filed, &body);
    for (size_t i = 0; i < filed->gaps.count; i++)
        text_format(&body, "\n%s\n", filed->gaps.items[i]);
    if (filed->json)
        add_case(suite, filed->known ? "known" : "findings", filed->id,
                 filed->known ? CASE_SKIPPED : CASE_FAILED, field_text(filed->json, "symptom"),
                 text_string(&body));
    else
        add_case(suite, "findings", filed->id, CASE_BROKEN, filed->gaps.items[0],
                 text_string(&body));
    text_free(&body);
    if (!bridge_set_parse(field_text(filed->json, "bridge"), &shared, 0, NULL))
        shared = program_bridges(&filed->program);
    return filed->known ? 0 : shared;
}

static void add_bridge(Suite *suite, const BridgeRecord *record, const char *name) {
    Standing standing = machine_bridge_standing(record);
    char *ran = string_format("%lu programs, and no new finding", record->programs);
    add_case(suite, "bridges", name, standing == STANDING_TRIED ? CASE_PASSED : CASE_SKIPPED,
             standing == STANDING_TRIED        ? ran
             : standing == STANDING_IMPOSSIBLE ? record->reason
                                               : "no program used it",
             "");
    free(ran);
}

static void add_campaigns(Suite *suite, const Folder *folder) {
    for (size_t i = 0; i < json_array_size(folder->campaigns); i++) {
        const json_t *campaign = json_array_get(folder->campaigns, i);
        const char *name = field_text(campaign, "name");
        const char *problem = field_text(campaign, "problem");
        if (*problem || field_count(campaign, "own_failures"))
            add_case(suite, "campaigns", *name ? name : "last", CASE_BROKEN,
                     *problem ? problem : "a worker was lost with no driver to blame", "");
    }
    if (folder_total(folder, "programs") == 0)
        add_case(suite, "campaigns", "programs", CASE_BROKEN,
                 "there is no record that any program ran", "");
}

void report_write_junit(const Folder *folder, Text *xml) {
    Suite suite = {0};
    Machine machine = machine_of(folder);
    BridgeSet failed = 0;
    for (size_t i = 0; i < folder->findings.count; i++)
        failed |= add_finding(&suite, &folder->findings.items[i]);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (!bridge_set_has(failed, bridge))
            add_bridge(&suite, &machine.bridges[bridge], bridges[bridge].name);
    add_campaigns(&suite, folder);
    markup(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    for (int inner = 0; inner < 2; inner++)
        markup(xml,
               "%s<%s name=\"fencepost\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
               "skipped=\"%zu\" time=\"%.1f\">\n",
               inner ? "  " : "", inner ? "testsuite" : "testsuites", suite.total,
               suite.counts[CASE_FAILED], suite.counts[CASE_BROKEN], suite.counts[CASE_SKIPPED],
               folder_total(folder, "seconds"));
    text_add(xml, text_string(&suite.cases));
    markup(xml, "    <system-err>");
    for (size_t i = 0; i < folder->gaps.count; i++)
        markup(xml, "%s\n", folder->gaps.items[i]);
    markup(xml, "</system-err>\n  </testsuite>\n</testsuites>\n");
    text_free(&suite.cases);
}
