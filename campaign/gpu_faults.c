/* What a campaign does about GPU faults: it files their programs, keeps their like out, and stops
 * before the GPU's other users have had too many. */
#include "campaign/learning.h"

#include "base/json_field.h"
#include "runner/supervisor/gpu_fault.h"
#include "triage/store/kept_out.h"

#include <stdlib.h>

static void keep_out(Campaign *campaign, const char *id, json_t *texts) {
    GpuFaults *record = &campaign->gpu_faults;
    kept_out_add(&record->kept_out, texts);
    json_object_set(record->texts, id, texts);
    checks_review(campaign);
    for (uint32_t i = 0; campaign->workers && i < campaign->options->jobs; i++)
        kept_out_add(&campaign->workers[i].ipc->campaign.guidance.kept_out, texts);
}

void campaign_recall_gpu_faults(Campaign *campaign) {
    char *findings = findings_db_folder(&campaign->findings_db, "");
    Names names = dir_list(findings, "crash-" GPU_FAULT "-*");
    for (size_t i = 0; i < names.count; i++) {
        char *folder = findings_db_folder(&campaign->findings_db, names.items[i]);
        json_t *stored = finding_store_read(folder);
        json_t *texts = json_object_get(stored, "kept_out");
        if (json_is_array(texts))
            keep_out(campaign, names.items[i], texts);
        json_decref(stored);
        free(folder);
    }
    names_free(&names);
    free(findings);
}

static void file_fault(Campaign *campaign, const Worker *worker, const CampaignListener *listener) {
    Finding finding;
    if (!gpu_fault_describe(worker, &finding))
        return;
    if (listener->take) {
        listener->take(listener->context, &finding);
        return;
    }
    const Entry *entry = campaign_file(campaign, &finding, worker, listener);
    json_t *texts = kept_out_choose(worker->ipc);
    keep_out(campaign, entry ? entry->id : finding.signature, texts);
    json_decref(texts);
}

void campaign_take_gpu_faults(Campaign *campaign, const CampaignListener *listener) {
    GpuFaults *record = &campaign->gpu_faults;
    for (Worker worker; gpu_fault_take(&worker); worker_free(&worker)) {
        /* One fault that names no process is held against every worker. */
        record->count += !record->count || worker.fault.number != record->last_number;
        record->last_number = worker.fault.number;
        file_fault(campaign, &worker, listener);
    }
    if (record->count >= MAX(campaign->options->most_gpu_faults, 1))
        campaign_end(campaign, ENDING_GPU_FAULT);
}
