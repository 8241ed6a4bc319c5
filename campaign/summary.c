/* Writes a campaign's summary, as summary.json and as its own file in campaigns/. */
#include "campaign/learning.h"

#include "base/clock.h"
#include "base/dir.h"
#include "base/file.h"
#include "finding/json.h"
#include "finding/way.h"
#include "runner/discovery/missing_parts.h"
#include "runner/supervisor/kernel_log.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What a power cut can lose of the corpus, and a kill of the totals and hit counts. */
#define SYNC_SECONDS 1.0
#define SAVE_SECONDS 10.0

static json_t *list_bridges(const Campaign *campaign, const Totals *totals) {
    const Discovery *discovery = campaign->discovery;
    json_t *list = json_array();
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        bool asked = bridge_set_has(campaign->options->bridges, bridge);
        bool usable = bridge_set_has(discovery->description.capabilities.bridges, bridge);
        bool ran = totals->programs_with[bridge] > 0;
        const char *status = ran ? "ran" : asked && !usable ? "unusable" : "skipped";
        const char *reason = ran ? "" : campaign_why_bridge_is_idle(campaign, bridge);
        json_array_append_new(list, json_pack("{ss ss sI so}", "name", bridges[bridge].name,
                                              "status", status, "programs",
                                              (json_int_t)totals->programs_with[bridge], "reason",
                                              json_from_foreign(reason ? reason : "")));
    }
    return list;
}

static json_t *list_findings(const FindingsDb *findings_db) {
    json_t *list = json_array();
    for (size_t i = 0; i < findings_db->count; i++) {
        const Entry *entry = &findings_db->entries[i];
        if (entry_counts(entry))
            json_array_append_new(list, json_pack("{ss ss ss sb sb sI sI}", "id", entry->id, "bug",
                                                  finding_bug_key(entry->finding.signature).text,
                                                  "signature", entry->finding.signature, "known",
                                                  entry_known(entry) != NULL, "earlier",
                                                  !entry->is_first && !entry_known(entry), "hits",
                                                  (json_int_t)entry->hits, "first_program",
                                                  (json_int_t)entry->first_program));
    }
    return list;
}

/* The totals of every campaign that has used the folder, this one included. */
static json_t *sum_up_folder(const Campaign *campaign, Totals totals) {
    char *folder = string_format("%s/campaigns", campaign->options->out);
    char *own = string_format("%s.json", campaign->workspace.name);
    Names names = dir_list(folder, "*.json");
    json_int_t count = 1;
    for (size_t i = 0; i < names.count; i++) {
        char *path = string_format("%s/%s", folder, names.items[i]);
        json_t *other = strcmp(names.items[i], own) != 0 ? json_load_file(path, 0, NULL) : NULL;
        count += other != NULL;
        totals.seconds += json_number_value(json_object_get(other, "seconds"));
        totals.programs += json_integer_value(json_object_get(other, "programs"));
        json_decref(other);
        free(path);
    }
    names_free(&names);
    free(own);
    free(folder);
    return json_pack("{sI sf sI}", "campaigns", count, "seconds", totals.seconds, "programs",
                     (json_int_t)totals.programs);
}

static json_t *sum_up(const Campaign *campaign) {
    const FindingsDb *findings_db = &campaign->findings_db;
    Totals totals = campaign_totals(campaign);
    size_t new_count = findings_db_count_new(findings_db);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    // clang-format off
    json_t *value = json_pack("{si sf sI sI sI sI sI sI sI sI sI si so so so so}",
        "format", JSON_FORMAT,
        "seconds", totals.seconds,
        "programs", (json_int_t)totals.programs,
        "steps", (json_int_t)totals.steps,
        "steps_checked", (json_int_t)totals.steps_checked,
        "handoffs", (json_int_t)totals.handoffs,
        "features", (json_int_t)totals.features,
        "findings", (json_int_t)new_count,
        "known_findings", (json_int_t)findings_db_count_known(findings_db),
        "own_failures", (json_int_t)campaign->own_failures,
        "seed", (json_int_t)campaign->options->seed,
        "lanes", (int)campaign->options->lanes,
        "bridges", list_bridges(campaign, &totals),
        "finding_list", list_findings(findings_db),
        "avoided", campaign_list_avoided(campaign),
        "drivers", json_from_drivers(&campaign->discovery->description));
    json_object_update_new(value, json_pack("{ss so ss? ss so sI sI sf so so so}",
        "name", campaign->workspace.name,
        "host", json_from_foreign(host),
        "task", campaign->options->task,
        "ending", ending_names[campaign->ending],
        "problem", campaign->broken ? json_from_foreign(campaign->error.message) : json_null(),
        "out_of_memory", (json_int_t)campaign->shortages,
        "recovered", (json_int_t)campaign->workspace.recovered,
        "minimizing_seconds", campaign->learning.seconds,
        "known_bugs", checks_to_json(campaign),
        "kernel_log", kernel_log_to_json(campaign->start),
        "folder", sum_up_folder(campaign, totals)));
    // clang-format on
    json_object_update_new(value, json_pack("{sf so si}", "tested_seconds", totals.tested_seconds,
                                            "not_tested", campaign_list_untested(campaign),
                                            "gpu_faults", (int)campaign->gpu_faults.count));
    /* What a user has left out is not gone from the driver. */
    if (!campaign->discovery->is_narrowed)
        json_object_set_new(
            value, "has", discovery_list_present(campaign->discovery, campaign->options->bridges));
    if (campaign->extra_json)
        json_object_update(value, campaign->extra_json);
    return value;
}

static bool write_summaries(Campaign *campaign, Error *error) {
    const char *out = campaign->options->out;
    int lock = dir_lock(out);
    char *shared = string_format("%s/summary.json", out);
    char *text = json_take_text(sum_up(campaign));
    char *own = string_format("%s/campaigns/%s.json", out, campaign->workspace.name);
    bool saved = file_write(shared, text, error) && file_write(own, text, error) &&
                 history_save(&campaign->history, campaign, error);
    dir_unlock(lock);
    free(own);
    free(shared);
    free(text);
    return saved;
}

bool campaign_save(Campaign *campaign, Error *error) {
    bool counted = findings_db_save_hits(&campaign->findings_db, error);
    learnt_recall(campaign);
    bool summed_up = write_summaries(campaign, error) && learnt_save(campaign, error);
    return workspace_sync(&campaign->workspace, error) && counted && summed_up;
}

void campaign_save_in_time(Campaign *campaign) {
    Error error;
    double now = clock_now();
    if (now < campaign->next_sync || campaign->broken)
        return;
    bool all = now >= campaign->next_save;
    if (!(all ? campaign_save(campaign, &error) : workspace_sync(&campaign->workspace, &error)))
        campaign_break_off(campaign, &error);
    campaign->next_sync = clock_now() + SYNC_SECONDS;
    if (all)
        campaign->next_save = clock_now() + SAVE_SECONDS;
}
