/* Gathers all that has narrowed a campaign into its list of what was not tested. */
#include "campaign/learning.h"

#include "finding/untested.h"
#include "generator/filter/unsafe_breaches.h"
#include "runner/discovery/missing_parts.h"
#include "runner/supervisor/kernel_log.h"

#include <stdlib.h>

const char *campaign_why_bridge_is_idle(const Campaign *campaign, Bridge bridge) {
    const Discovery *discovery = campaign->discovery;
    for (uint32_t i = 0; campaign->workers && i < campaign->options->jobs; i++)
        if (campaign->workers[i].ipc->counters.programs_with[bridge])
            return NULL;
    if (bridge_set_has(discovery->description.capabilities.bridges, bridge))
        return "the campaign ended before any program used it";
    if (!bridge_set_has(campaign->options->bridges, bridge))
        return "--bridge does not name it";
    return *discovery->reasons[bridge].message ? discovery->reasons[bridge].message
                                               : "none of the given programs uses it";
}

static void add_filter(const FilterOptions *filter_options, json_t *list) {
    if (*filter_options->origin)
        untested_add(list, "programs unlike that of --from", "the campaign fuzzed around that one");
    if (*filter_options->focus)
        untested_format(list, "--focus asks for them", "programs without %s",
                        filter_options->focus);
    if (*filter_options->exclude)
        untested_format(list, "--exclude leaves them out", "steps with %s",
                        filter_options->exclude);
    if (*filter_options->always_excluded)
        untested_format(list, "FENCEPOST_EXCLUDE leaves them out", "steps with %s",
                        filter_options->always_excluded);
}

static void add_unsafe_breaches(const Campaign *campaign, json_t *list) {
    const FilterOptions *filter_options = campaign->options->filter_options;
    Text why = {0};
    if (unsafe_breaches_describe(&campaign->discovery->description.capabilities,
                                 filter_options ? &filter_options->filter : NULL, &why))
        untested_add(list, "invalid calls that could overrun", why.bytes);
    text_free(&why);
}

static void add_mishaps(const Campaign *campaign, json_t *list) {
    if (campaign->ending == ENDING_GPU_FAULT || campaign->ending == ENDING_FAILURE)
        untested_add(list, "the rest of the run",
                     campaign->ending == ENDING_GPU_FAULT ? "it was stopped for GPU faults"
                     : campaign->broken                   ? campaign->error.message
                                                          : "it could not run");
    if (campaign->abandoned)
        untested_format(list, "they had not ended a few seconds after the request to stop",
                        "%lu program%s in flight", campaign->abandoned,
                        plural(campaign->abandoned));
    if (campaign->shortages)
        untested_format(list, "memory ran out, and none of them does that in a fresh worker",
                        "the programs of %zu worker%s", campaign->shortages,
                        plural(campaign->shortages));
    if (campaign->lost_seconds >= 1)
        untested_format(list,
                        "no program ran: a process was stopped or hung, or the device was out",
                        "%.0f s of the run", campaign->lost_seconds);
}

static void add_gpu_faults(const GpuFaults *record, json_t *list) {
    for (void *at = json_object_iter(record->texts); at;
         at = json_object_iter_next(record->texts, at)) {
        const json_t *terms = json_object_iter_value(at);
        Text why = {0};
        text_add(&why, "its programs ended in a GPU fault. Until its folder is removed, no program "
                       "has any of:");
        for (size_t i = 0; i < json_array_size(terms); i++)
            text_format(&why, " %s", json_string_value(json_array_get(terms, i)));
        untested_format(list, why.bytes, "steps like those of %s", json_object_iter_key(at));
        text_free(&why);
    }
}

static void add_suspects(const Campaign *campaign, json_t *list) {
    for (size_t i = 0; i < campaign->findings_db.count; i++) {
        const Entry *entry = &campaign->findings_db.entries[i];
        Text why = {0};
        text_add(
            &why,
            "its trigger has not been learnt, so programs were cured of the step that it blames: ");
        trigger_print(&entry->suspect, &why);
        if (campaign_avoids_suspect(entry))
            untested_format(list, why.bytes, "steps like those of %s", entry->id);
        text_free(&why);
    }
}

json_t *campaign_list_avoided(const Campaign *campaign) {
    json_t *list = json_array();
    for (size_t i = 0; i < campaign->findings_db.count; i++) {
        const Entry *entry = &campaign->findings_db.entries[i];
        Text text = {0};
        trigger_print(&entry->suspect, &text);
        if (entry->bug || campaign_avoids_suspect(entry))
            json_array_append_new(
                list, json_pack("{ss so}", "id", entry->id, "terms",
                                entry->bug ? checks_triggers_in_force(
                                                 entry->bug, &campaign->discovery->description)
                                           : json_pack("[s]", text.bytes)));
        text_free(&text);
    }
    return list;
}

static void add_deferred_files(const Campaign *campaign, json_t *list) {
    size_t count = campaign->workers ? campaign->workers->ipc->fuzz.deferred_files : 0;
    if (count)
        untested_format(list, "the campaign ended before their turn", "%zu file%s of the corpus",
                        count, plural(count));
}

json_t *campaign_list_untested(const Campaign *campaign) {
    const CampaignOptions *options = campaign->options;
    json_t *list = json_array();
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const char *why = campaign_why_bridge_is_idle(campaign, bridge);
        if (why)
            untested_format(list, why, UNTESTED_BRIDGE "%s", bridges[bridge].name);
    }
    add_mishaps(campaign, list);
    untested_add_all(list, campaign->add_untested);
    if (options->filter_options)
        add_filter(options->filter_options, list);
    if (!options->soak.workloads)
        add_unsafe_breaches(campaign, list);
    add_gpu_faults(&campaign->gpu_faults, list);
    corpus_audit_list(&campaign->corpus_audit, list);
    add_deferred_files(campaign, list);
    discovery_list_untested(campaign->discovery, options->bridges, list);
    add_suspects(campaign, list);
    checks_list_untested(campaign, list);
    if (kernel_log_trouble()) {
        char *why = string_format("the kernel log cannot be read (%s)", kernel_log_trouble());
        untested_add(list, "GPU faults and resets", why);
        free(why);
    }
    return list;
}
