/* Writes a campaign's summary.json. */
#include "fuzzers/campaign.h"

#include "base/file.h"
#include "triage/json.h"

#include <stdlib.h>

static json_t *list_bridges(const Campaign *campaign, const Totals *totals) {
    const Survey *survey = campaign->survey;
    json_t *list = json_array();
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        bool asked = bridge_set_has(campaign->options->bridges, bridge);
        bool usable = bridge_set_has(survey->description.capabilities.bridges, bridge);
        bool ran = totals->programs_with[bridge] > 0;
        const char *status = ran ? "ran" : asked && !usable ? "unusable" : "skipped";
        const char *reason = ran      ? ""
                             : usable ? "the campaign ended before any program used it"
                             : asked  ? survey->reasons[bridge].message
                                      : "--bridge does not name it";
        json_array_append_new(list, json_pack("{ss ss sI so}", "name", bridges[bridge].name,
                                              "status", status, "programs",
                                              (json_int_t)totals->programs_with[bridge], "reason",
                                              json_from_foreign(reason)));
    }
    return list;
}

static json_t *list_findings(const Ledger *ledger) {
    json_t *list = json_array();
    for (size_t i = 0; i < ledger->count; i++) {
        const Entry *entry = &ledger->entries[i];
        json_array_append_new(list, json_pack("{ss ss sb sI sI}", "id", entry->id, "signature",
                                              entry->finding.signature, "known",
                                              entry->known != NULL, "hits", (json_int_t)entry->hits,
                                              "first_program", (json_int_t)entry->first_program));
    }
    return list;
}

bool campaign_save(Campaign *campaign, Problem *problem) {
    const Ledger *ledger = &campaign->ledger;
    Totals totals = campaign_totals(campaign);
    size_t new_count = ledger_count_new(ledger);
    // clang-format off
    char *text = json_take_text(json_pack("{si sf sI sI sI sI sI sI sI sI sI si so so so so}",
        "format", JSON_FORMAT,
        "seconds", totals.seconds,
        "programs", (json_int_t)totals.programs,
        "steps", (json_int_t)totals.steps,
        "steps_checked", (json_int_t)totals.steps_checked,
        "handoffs", (json_int_t)totals.handoffs,
        "features", (json_int_t)totals.features,
        "findings", (json_int_t)new_count,
        "known_findings", (json_int_t)(ledger->count - new_count),
        "own_failures", (json_int_t)campaign->own_failures,
        "seed", (json_int_t)campaign->options->seed,
        "lanes", (int)campaign->options->lanes,
        "bridges", list_bridges(campaign, &totals),
        "finding_list", list_findings(ledger),
        "avoided", campaign->workers ? guidance_json(&campaign->workers->exchange->guidance)
                                     : json_array(),
        "drivers", json_from_drivers(&campaign->survey->description)));
    // clang-format on
    char *path = string_format("%s/summary.json", campaign->options->out);
    Problem cause;
    bool saved =
        ledger_save_hits(&campaign->ledger, problem) &&
        (file_write(path, text, &cause) || refuse(problem, 0, "%s: %s", path, cause.message)) &&
        history_save(&campaign->history, campaign, problem);
    free(path);
    free(text);
    return saved;
}
