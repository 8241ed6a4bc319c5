/* A new finding is a failure, and a known bug is skipped. A bridge passes if it ran and has no new
 * finding. What keeps the folder from being a verdict, such as a damaged finding, is an error. */
#include "triage/report/machine.h"
#include "triage/report/report.h"
#include "triage/report/suite.h"
#include "triage/report/ticket.h"

#include <stdlib.h>
#include <string.h>

static void add_occurrence(const Fleet *fleet, const Filed *filed, Text *body) {
    for (size_t i = 0; i < fleet->setups.count; i++) {
        text_format(body, "\nDrivers #%zu: ", i + 1);
        fleet_print_hits(fleet, i, filed, body);
        text_add(body, "\n");
        fleet_print_setup(&fleet->setups.items[i], body);
    }
}

/* Returns the bridges that cannot be said to have passed. */
static BridgeSet add_finding(Suite *suite, const Fleet *fleet, const Filed *filed) {
    Text body = {0};
    BridgeSet shared = 0;
    if (filed->json)
        ticket_write(filed, &body);
    if (fleet_is_varied(fleet))
        add_occurrence(fleet, filed, &body);
    for (size_t i = 0; i < filed->gaps.count; i++)
        text_format(&body, "\n%s\n", filed->gaps.items[i]);
    if (filed->json)
        suite_add(suite, filed->known ? "known" : "findings", filed->id,
                  filed->known ? CASE_SKIPPED : CASE_FAILED, field_text(filed->json, "symptom"),
                  text_string(&body));
    else
        suite_add(suite, "findings", filed->id, CASE_BROKEN, filed->gaps.items[0],
                  text_string(&body));
    text_free(&body);
    if (!bridge_set_parse(field_text(filed->json, "bridge"), &shared, 0, NULL))
        shared = program_bridges(&filed->program);
    return filed->known ? 0 : shared;
}

static void add_bridge(Suite *suite, const BridgeRecord *record, const char *name) {
    Standing standing = machine_bridge_standing(record);
    char *ran = string_format("%lu programs, and no new finding", record->programs);
    suite_add(suite, "bridges", name, standing == STANDING_TRIED ? CASE_PASSED : CASE_SKIPPED,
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
        if (folder_trouble(campaign))
            suite_add(suite, "campaigns", *name ? name : "last", CASE_BROKEN,
                      folder_trouble(campaign), "");
    }
    if (folder_total(folder, "programs") == 0)
        suite_add(suite, "campaigns", "programs", CASE_BROKEN,
                  "there is no record that any program ran", "");
}

static void add_signoff(Suite *suite, const Signoff *signoff) {
    for (Criterion criterion = 0; criterion < CRITERION_COUNT; criterion++) {
        const Gaps *objections = &signoff->objections[criterion];
        Text body = {0};
        for (size_t i = 0; i < objections->count; i++)
            text_format(&body, "%s\n", objections->items[i]);
        suite_add(suite, "signoff", criteria[criterion].name,
                  objections->count ? CASE_FAILED : CASE_PASSED,
                  objections->count ? objections->items[0] : criteria[criterion].title,
                  text_string(&body));
        text_free(&body);
    }
}

void report_write_junit(const Report *report, Text *xml) {
    const Folder *folder = report->folder;
    Suite suite = {0};
    Machine machine = machine_of(folder);
    BridgeSet failed = 0;
    for (size_t i = 0; i < folder->findings.count; i++)
        failed |= add_finding(&suite, report->fleet, &folder->findings.items[i]);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (!bridge_set_has(failed, bridge))
            add_bridge(&suite, &machine.bridges[bridge], bridges[bridge].name);
    add_campaigns(&suite, folder);
    if (report->signoff)
        add_signoff(&suite, report->signoff);
    Text gaps = {0};
    for (size_t i = 0; i < folder->gaps.count; i++)
        text_format(&gaps, "%s\n", folder->gaps.items[i]);
    suite_finish(&suite, folder_total(folder, "seconds"), text_string(&gaps), xml);
    text_free(&gaps);
}
