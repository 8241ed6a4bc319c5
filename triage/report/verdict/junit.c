/* A new finding is a failure, and a known bug is skipped. A bridge passes if it ran and has no new
 * finding. What keeps the folder from being a verdict, such as a damaged finding, is an error. */
#include "triage/report/verdict/junit.h"

#include "triage/report/not_tested.h"
#include "triage/report/occurrence.h"
#include "triage/report/reachability.h"
#include "triage/report/standing.h"
#include "triage/report/ticket/ticket.h"
#include "triage/report/verdict/junit_writer.h"

#include <stdlib.h>
#include <string.h>

static void add_occurrence(const Fleet *fleet, const SavedFinding *saved, Text *body) {
    for (size_t i = 0; i < fleet->setups.count; i++) {
        text_format(body, "\nDrivers #%zu: ", i + 1);
        occurrence_print(fleet, i, saved, body);
        text_add(body, "\n");
        fleet_print_setup(&fleet->setups.items[i], body);
    }
}

/* Returns the bridges that cannot be said to have passed. */
static BridgeSet add_finding(Suite *suite, const Fleet *fleet, const SavedFinding *saved) {
    Text body = {0};
    Text message = {0};
    bool is_known = saved->known || saved->accepted_as;
    bool is_open = !saved->known && !saved_is_settled(saved);
    standing_print(saved, &message);
    text_format(&message, "%s%s%s", message.size ? ": " : "",
                saved_is_unconfirmed(saved) ? "unconfirmed: " : "",
                field_text(saved->json, "symptom"));
    if (saved->json)
        ticket_write(saved, &body);
    if (fleet_is_varied(fleet))
        add_occurrence(fleet, saved, &body);
    for (size_t i = 0; i < saved->gaps.count; i++)
        text_format(&body, "\n%s\n", saved->gaps.items[i]);
    if (saved->json)
        junit_writer_add(suite, is_known ? "known" : "findings", saved->id,
                         is_open    ? CASE_FAILED
                         : is_known ? CASE_SKIPPED
                                    : CASE_PASSED,
                         message.bytes, text_string(&body));
    else
        junit_writer_add(suite, "findings", saved->id, CASE_BROKEN, saved->gaps.items[0],
                         text_string(&body));
    text_free(&body);
    text_free(&message);
    return is_open ? campaign_dir_bridges_of(saved) : 0;
}

/* A bug that has changed fails by the finding that it has become. The untested ones are among the
 * rest of what was not tested. */
static void add_known_list(Suite *suite, const CampaignDir *folder) {
    FOR_EACH_ITEM (entry, campaign_dir_known_bugs(folder)) {
        BugState state = standing_of_known(entry);
        if (state == BUG_UNTESTED || json_is_false(json_object_get(entry, "accepted")))
            continue;
        Text why = {0};
        standing_explain_known(entry, &why);
        char *message = string_format("%s%s%s", bug_state_names[state], why.size ? ": " : "",
                                      text_string(&why));
        junit_writer_add(suite, "known_list", field_text(entry, "name"),
                         state == BUG_FIXED ? CASE_PASSED : CASE_SKIPPED, message,
                         field_text(entry, "title"));
        free(message);
        text_free(&why);
    }
}

static const char *why_unused(const json_t *not_tested, Bridge bridge) {
    FOR_EACH_ITEM (entry, not_tested)
        if (bridge_set_has(not_tested_bridge(field_text(entry, "what")), bridge))
            return field_text(entry, "why");
    return "no program used it";
}

/* Returns the bridge, as a set, if it is skipped. */
static BridgeSet add_bridge(Suite *suite, const Report *report, const BridgeRecord *record,
                            Bridge bridge) {
    CoverageStatus standing = reachability_of_bridge(record);
    char *ran = string_format("%lu programs, and no new finding", record->programs);
    junit_writer_add(suite, "bridges", bridges[bridge].name,
                     standing == COVERAGE_TRIED ? CASE_PASSED : CASE_SKIPPED,
                     standing == COVERAGE_TRIED        ? ran
                     : standing == COVERAGE_IMPOSSIBLE ? record->reason
                                                       : why_unused(report->not_tested, bridge),
                     "");
    free(ran);
    return standing == COVERAGE_TRIED ? 0 : 1U << bridge;
}

/* The bridges in `skipped` have such a case already. */
static void add_not_tested(Suite *suite, const json_t *list, BridgeSet skipped) {
    FOR_EACH_ITEM (entry, list) {
        const char *share = field_text(entry, "share");
        if (not_tested_bridge(field_text(entry, "what")) & skipped)
            continue;
        char *message =
            string_format("%s%s%s", share, *share ? ": " : "", field_text(entry, "why"));
        junit_writer_add(suite, "not_tested", field_text(entry, "what"), CASE_SKIPPED, message, "");
        free(message);
    }
}

static void add_campaigns(Suite *suite, const CampaignDir *folder) {
    FOR_EACH_ITEM (campaign, folder->campaigns)
        if (campaign_dir_trouble(campaign))
            junit_writer_add(suite, "campaigns", field_text(campaign, "name"), CASE_BROKEN,
                             campaign_dir_trouble(campaign), "");
    if (campaign_dir_total(folder, "programs") == 0)
        junit_writer_add(suite, "campaigns", "programs", CASE_BROKEN,
                         "there is no record that any program ran", "");
}

static void add_signoff(Suite *suite, const Signoff *signoff) {
    for (Criterion criterion = 0; criterion < CRITERION_COUNT; criterion++) {
        const Gaps *objections = &signoff->objections[criterion];
        Text body = {0};
        for (size_t i = 0; i < objections->count; i++)
            text_format(&body, "%s\n", objections->items[i]);
        junit_writer_add(suite, "signoff", criteria[criterion].name,
                         objections->count ? CASE_FAILED : CASE_PASSED,
                         objections->count ? objections->items[0] : criteria[criterion].title,
                         text_string(&body));
        text_free(&body);
    }
}

void report_write_junit(const Report *report, Text *xml) {
    const CampaignDir *folder = report->folder;
    Suite suite = {0};
    Machine machine = reachability_read_machine(folder);
    BridgeSet failed = 0;
    for (size_t i = 0; i < folder->findings.count; i++)
        failed |= add_finding(&suite, report->fleet, &folder->findings.items[i]);
    add_known_list(&suite, folder);
    BridgeSet skipped = 0;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (!bridge_set_has(failed, bridge))
            skipped |= add_bridge(&suite, report, &machine.bridges[bridge], bridge);
    add_not_tested(&suite, report->not_tested, skipped);
    add_campaigns(&suite, folder);
    if (report->signoff)
        add_signoff(&suite, report->signoff);
    Text gaps = {0};
    for (size_t i = 0; i < folder->gaps.count; i++)
        text_format(&gaps, "%s\n", folder->gaps.items[i]);
    junit_writer_finish(&suite, campaign_dir_total(folder, "seconds"), text_string(&gaps), xml);
    text_free(&gaps);
}
