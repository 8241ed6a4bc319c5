#include "cli/common/run_campaign.h"

#include "base/file.h"
#include "campaign/learning.h"
#include "cli/common/progress.h"
#include "cli/common/repro_files.h"
#include "runner/supervisor/footprint.h"
#include "triage/report/ticket/ticket.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A data bug takes a second or two, and a rare race all that it can get. */
#define USUAL_MINIMIZE_SECONDS 120.0
/* One GPU fault may be a fluke or another process's. A third says that keeping steps out does not
 * help. */
enum { USUAL_GPU_FAULTS = 3 };

/* The findings are safe without these, so one that cannot be written is only worth a warning. */
static void write_tickets(const FindingsDb *findings_db) {
    bool written = true;
    Error error;
    for (size_t i = 0; written && i < findings_db->count; i++) {
        const Entry *entry = &findings_db->entries[i];
        char *folder = findings_db_folder(findings_db, entry->id);
        written = entry_known(entry) || !file_is_folder(folder) || ticket_save(folder, &error);
        free(folder);
    }
    if (!written)
        complain(STATUS_OWN_FAILURE, "a " TICKET_FILE " is not up to date: %s", error.message);
}

static Status run_to_end(Campaign *campaign, const SoakSetup *soak) {
    Error error;
    SoakMonitor *monitor = soak ? monitor_open(campaign, soak, &error) : NULL;
    if (soak && !monitor)
        return complain(STATUS_OWN_FAILURE, "%s", error.message);
    Progress progress = progress_start(campaign);
    CampaignListener listener = progress_listener(&progress);
    campaign_take_in_discovery(campaign, &listener);
    campaign_start(campaign);
    if (monitor)
        monitor_update(monitor, false);
    campaign_save_in_time(campaign);
    while (campaign_step(campaign, &listener)) {
        if (ferror(stdout))
            campaign_end(campaign, ENDING_INTERRUPTED);
        progress_update(&progress);
        if (monitor)
            monitor_update(monitor, false);
        campaign_save_in_time(campaign);
        campaign_do_background_job(campaign, &listener);
    }
    while (campaign_do_background_job(campaign, &listener))
        continue;
    campaign_announce_rest(campaign, &listener);
    if (monitor)
        monitor_update(monitor, true);
    /* Breaking off frees the reserve, so a second try may find room. */
    if (!campaign_save(campaign, &error)) {
        campaign_break_off(campaign, &error);
        campaign_save(campaign, &error);
    }
    if (!campaign->broken)
        repro_files_write(&campaign->findings_db);
    write_tickets(&campaign->findings_db);
    Text more = {0};
    if (monitor)
        monitor_print(monitor, &more);
    progress_finish(&progress, more.bytes);
    text_free(&more);
    if (monitor)
        monitor_close(monitor);
    if (campaign->broken)
        return complain(STATUS_OWN_FAILURE, "stopped: %s", campaign->error.message);
    if (campaign->own_failures)
        complain(STATUS_OWN_FAILURE, "%zu workers were lost with no driver to blame: see above",
                 campaign->own_failures);
    if (findings_db_count_new(&campaign->findings_db) || campaign->gpu_faults.count)
        return STATUS_FINDING;
    if (campaign->own_failures)
        return STATUS_OWN_FAILURE;
    if (campaign_totals(campaign).programs)
        return STATUS_CLEAN;
    return campaign->ending == ENDING_FAILURE
               ? complain(campaign->gpu_faults.kept_out.count ? STATUS_CUT_SHORT
                                                              : STATUS_CANNOT_RUN,
                          "it has no program to run")
               : complain(STATUS_CUT_SHORT, "it was stopped before any program ran");
}

/* A driver that cannot run because it is broken has failed. */
static Status refuse_to_run(Campaign *campaign, Status status) {
    const Discovery *discovery = campaign->discovery;
    Error error;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (*discovery->reasons[bridge].message)
            complain(STATUS_CANNOT_RUN, "%s cannot run: %s", bridges[bridge].name,
                     discovery->reasons[bridge].message);
    Progress progress = {campaign};
    CampaignListener listener = progress_listener(&progress);
    campaign->ending = ENDING_FAILURE;
    campaign_take_in_discovery(campaign, &listener);
    if (!campaign_save(campaign, &error))
        return complain(STATUS_OWN_FAILURE, "%s", error.message);
    write_tickets(&campaign->findings_db);
    return findings_db_count_new(&campaign->findings_db) ? STATUS_FINDING : status;
}

static Status check_expected(const Options *options, const Campaign *campaign, Status status) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const char *why = campaign_why_bridge_is_idle(campaign, bridge);
        if (why && bridge_set_has(options->expected_bridges, bridge))
            status = complain(status ? status : STATUS_CUT_SHORT,
                              "--expect-bridges names %s, but %s", bridges[bridge].name, why);
    }
    return status;
}

static bool tells_of_full_disk(const Error *error) {
    return strstr(error->message, strerror(ENOSPC)) || strstr(error->message, strerror(EDQUOT));
}

CampaignOptions run_campaign_options(const Options *options, const FilterOptions *filter_options) {
    return (CampaignOptions){
        .out = options->out,
        .task = options->task,
        .bridges = options_bridges(options),
        .seconds = options->seconds,
        .runs = options->runs,
        .seed = options_seed(options),
        .jobs = (uint32_t)options->jobs,
        .lanes = options->lanes ? (uint32_t)options->lanes : USUAL_LANES,
        .timeout = options->timeout,
        .blind = options->given & FLAG(BLIND),
        .until_finding = options->given & FLAG(UNTIL_FINDING),
        .minimize_seconds =
            options->given & FLAG(MINIMIZE) ? options->minimize_seconds : USUAL_MINIMIZE_SECONDS,
        .minimize_is_chosen = options->given & FLAG(MINIMIZE),
        .filter_options = filter_options,
        .most_gpu_faults = options->stops_on_gpu_fault ? 1 : USUAL_GPU_FAULTS,
    };
}

Status run_campaign(const Options *options, const CampaignOptions *how, const Discovery *discovery,
                    KnownList *known, const SoakSetup *soak) {
    const Capabilities *capabilities = &discovery->description.capabilities;
    bool is_given = how->soak.workloads >> WORKLOAD_GIVEN & 1U;
    BridgeSet needed = options->bridges | options->expected_bridges;
    Campaign campaign;
    Error error;
    Status status = STATUS_BAD_INPUT;
    footprint_set_limit(options->memory_limit);
    footprint_share_among(how->jobs);
    if (options->bridges && options->expected_bridges & ~options->bridges)
        return complain(status, "--expect-bridges names a bridge that --bridge leaves out");
    if (!campaign_init(&campaign, how, discovery, known, &error))
        status = complain(tells_of_full_disk(&error) ? STATUS_OWN_FAILURE : status, "--out: %s",
                          error.message);
    else if (!campaign_open(&campaign, &error))
        status = complain(STATUS_OWN_FAILURE, "%s", error.message);
    else if (soak && soak->refusal)
        status = refuse_to_run(&campaign, soak->refusal);
    else if ((!capabilities->bridges && !is_given) || needed & ~capabilities->bridges)
        status =
            refuse_to_run(&campaign, capabilities->bridges ? STATUS_BAD_INPUT : STATUS_CANNOT_RUN);
    else if (capabilities->bridges &&
             !filter_options_check(how->filter_options, capabilities, &error))
        complain(status, "%s", error.message);
    else if (!background_load_start(options->load, &discovery->selection, options->timeout, &error))
        status = complain(STATUS_CANNOT_RUN, "--load: %s", error.message);
    else
        status = check_expected(options, &campaign, run_to_end(&campaign, soak));
    background_load_stop();
    campaign_free(&campaign);
    return status;
}
