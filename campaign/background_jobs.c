/* What a campaign does besides fuzzing, each within a share of its time: it minimizes its findings,
 * and replays the known bugs. The workers rest meanwhile, since nobody would be watching them and
 * they would disturb the rates that are measured. */
#include "campaign/campaign.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "campaign/blame_policy.h"
#include "finding/input.h"
#include "runner/supervisor/gpu_fault.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MINIMIZING_SHARE 0.25
#define RECHECKING_SHARE 0.05
/* What a short campaign may spend, where that is more than the share. */
#define FIRST_MINIMIZING_SECONDS 15.0
#define FIRST_RECHECKING_SECONDS 2.0
/* Less would not even start the drivers. */
#define LEAST_SECONDS 1.0
/* Where the allowance grows with time, a job waits until it has this much. */
#define WORTHWHILE_SECONDS 10.0
/* The first findings come in a rush, and are to share the time. And a known bug that the fuzzing
 * hits needs no replay. */
#define MINIMIZING_DELAY_SECONDS 5.0
#define RECHECKING_DELAY_SECONDS 30.0
/* With less, a bug that does not show at once is too rare to be minimized in time. */
#define PATIENT_SECONDS 30.0
/* For a worker to start, on top of a replay's time. */
#define START_SECONDS 3.0

typedef struct {
    Campaign *campaign;
    const CampaignListener *listener;
    double deadline;
} BackgroundJob;

static bool is_called_off(const Campaign *campaign) {
    return campaign->broken || campaign->ending == ENDING_INTERRUPTED ||
           campaign->ending == ENDING_GPU_FAULT || interrupt_came() || gpu_fault_is_held();
}

static bool must_end(void *context) {
    const BackgroundJob *background_job = context;
    campaign_heed(background_job->campaign);
    campaign_save_in_time(background_job->campaign);
    background_job->listener->tick(background_job->listener->context);
    /* Any program but that of a known hang gets the time to show one. */
    const Recheck *check = background_job->campaign->background_jobs.rechecks.current;
    bool may_be_cut = !check || (check->listed && known_is_hang(check->bug));
    return is_called_off(background_job->campaign) ||
           (may_be_cut && clock_now() > background_job->deadline);
}

static double elapsed(const Campaign *campaign) {
    return clock_now() - campaign->start;
}

/* `least` is what it gets however short the campaign has been so far. */
static double allowance(const Campaign *campaign, double share, double least, double spent) {
    double limit = campaign->options->seconds;
    if (limit <= 0)
        return MAX(share * elapsed(campaign), least) - spent;
    double whole = MAX(share * limit, MIN(least, MINIMIZING_SHARE * limit));
    return MIN(whole - spent, limit - elapsed(campaign));
}

static bool has_waited(const Campaign *campaign, double delay, double part) {
    double limit = campaign->options->seconds;
    return campaign->stopped > 0 ||
           elapsed(campaign) >= (limit > 0 ? MIN(delay, part * limit) : delay);
}

static bool will_grow(const Campaign *campaign) {
    return campaign->options->seconds <= 0 && campaign->stopped == 0;
}

/* The next finding to minimize, and the time that it gets; or NULL. */
static Entry *choose_entry(const Campaign *campaign, double *seconds) {
    const CampaignOptions *options = campaign->options;
    const FindingsDb *findings_db = &campaign->findings_db;
    size_t waiting = 0;
    for (size_t i = 0; i < findings_db->count; i++)
        waiting += !findings_db->entries[i].known && !findings_db->entries[i].minimize_attempted;
    if (!waiting || options->minimize_seconds <= 0 ||
        !has_waited(campaign, MINIMIZING_DELAY_SECONDS, MINIMIZING_SHARE))
        return NULL;
    double left = allowance(campaign, MINIMIZING_SHARE,
                            options->minimize_is_chosen ? options->minimize_seconds
                                                        : FIRST_MINIMIZING_SECONDS,
                            campaign->background_jobs.minimizing);
    for (Entry *entry = findings_db->entries; entry < findings_db->entries + findings_db->count;
         entry++) {
        double least = MIN(will_grow(campaign) ? WORTHWHILE_SECONDS : LEAST_SECONDS,
                           options->minimize_seconds);
        /* Every failing run of a hang takes the time-out, and its crash analysis does again. */
        if (entry->finding.kind == FINDING_HANG)
            least = MAX(least, 3 * options->timeout);
        *seconds = MIN(MAX(left / (double)waiting, least), options->minimize_seconds);
        if (!entry->known && !entry->minimize_attempted && left >= least && *seconds >= least)
            return entry;
    }
    return NULL;
}

/* Another campaign may have saved the folder, or have minimized it by now. */
static bool load_unminimized(const Campaign *campaign, const Entry *entry, Input *input,
                             Finding *finding) {
    char *folder = findings_db_folder(&campaign->findings_db, entry->id);
    json_t *stored = finding_store_read(folder);
    bool done = json_is_true(json_object_get(json_object_get(stored, "minimized"), "finished"));
    *finding = entry->is_first ? entry->finding : (Finding){entry->finding.kind};
    bool loaded = !done && finding_store_identify(folder, finding) && input_load(folder, input) &&
                  !input->raw &&
                  capabilities_suffice(&campaign->discovery->description.capabilities,
                                       &input->program, NULL, NULL);
    if (loaded) {
        Plan plan;
        plan_build(&plan, &input->program, input->program.check);
        loaded = !terms_match_any(&campaign->gpu_faults.kept_out, &plan);
        plan_free(&plan);
    }
    if (loaded)
        input_salt((const uint8_t *)input->bytes.bytes, input->bytes.size, &input->program);
    json_decref(stored);
    free(folder);
    return loaded;
}

static void shrink(BackgroundJob *background_job, Entry *entry, Input *input, Finding *finding,
                   double seconds) {
    Program *program = &input->program;
    Campaign *campaign = background_job->campaign;
    const CampaignListener *listener = background_job->listener;
    MinimizeOptions how = {&campaign->discovery->selection,
                           &campaign->discovery->description,
                           campaign->findings_db.known,
                           campaign->options->timeout,
                           seconds,
                           must_end,
                           background_job,
                           .brief = seconds < PATIENT_SECONDS};
    Minimized result = {0};
    Error error;
    size_t steps = program->step_count;
    input_load_related(input);
    Program *related = input_list_related(input, &how.related_count);
    how.related = related;
    bool sound = minimize(program, finding, &how, &result, &error);
    free(related);
    if (!sound) {
        char *message = string_format("%s could not be minimized: %s", entry->id, error.message);
        campaign_warn(campaign, listener, message);
        free(message);
    } else if (!result.after.runs || (!result.after.failures && is_called_off(campaign))) {
        return;
    } else if (findings_db_improve(&campaign->findings_db, entry, finding, program, &result,
                                   &error)) {
        listener->minimized(listener->context, entry, steps, program->step_count, result.after);
    } else {
        campaign_break_off(campaign, &error);
    }
}

static void minimize_entry(Campaign *campaign, const CampaignListener *listener, Entry *entry,
                           double seconds) {
    double start = clock_now();
    Input input = {0};
    Finding finding;
    entry->minimize_attempted = true;
    campaign->background_jobs.doing = "minimizing";
    if (load_unminimized(campaign, entry, &input, &finding))
        shrink(&(BackgroundJob){campaign, listener, INFINITY}, entry, &input, &finding, seconds);
    input_free(&input);
    campaign->background_jobs.doing = NULL;
    campaign->background_jobs.minimizing += clock_now() - start;
}

/* The time for replaying known bugs now, or 0. */
static double time_to_recheck(const Campaign *campaign) {
    const BackgroundJobs *background_jobs = &campaign->background_jobs;
    if (!rechecks_count_open(&background_jobs->rechecks) || campaign->ending == ENDING_FINDING ||
        !has_waited(campaign, RECHECKING_DELAY_SECONDS, 0.5))
        return 0;
    double least = FIRST_RECHECKING_SECONDS;
    /* Or a few --runs would take several times as long as their programs. */
    if (campaign->options->seconds <= 0)
        least = MIN(least, MINIMIZING_SHARE * elapsed(campaign));
    double left = allowance(campaign, RECHECKING_SHARE, least, background_jobs->rechecking);
    return left >= (background_jobs->rechecking > 0
                        ? MAX(WORTHWHILE_SECONDS, background_jobs->rechecking)
                        : LEAST_SECONDS)
               ? left
               : 0;
}

static void file_other_failure(void *context, const Finding *finding, const Worker *worker) {
    const BackgroundJob *background_job = context;
    Campaign *campaign = background_job->campaign;
    Finding settled = *finding;
    /* A replay that meets a bug again says nothing of how common that is. */
    if (finding_is_gpu_fault(finding) || findings_db_has(&campaign->findings_db, finding))
        return;
    blame_policy_run(&campaign->blame_queue, &campaign->findings_db, worker, &settled);
    campaign_file(campaign, &settled, worker, background_job->listener);
}

static void recheck(Campaign *campaign, const CampaignListener *listener, double seconds) {
    double start = clock_now();
    Error error;
    BackgroundJob background_job = {campaign, listener, start + seconds + START_SECONDS};
    Session session = {&campaign->discovery->selection, campaign->options->timeout,
                       .interrupted = must_end, .context = &background_job};
    campaign->background_jobs.doing = "replaying known bugs";
    campaign->background_jobs.rechecks.take = file_other_failure;
    campaign->background_jobs.rechecks.context = &background_job;
    if (!rechecks_run(&campaign->background_jobs.rechecks, &session, seconds, &error)) {
        char *message = string_format("the known bugs could not be replayed: %s", error.message);
        campaign_warn(campaign, listener, message);
        free(message);
    }
    campaign->background_jobs.doing = NULL;
    campaign->background_jobs.rechecking += clock_now() - start;
}

/* True once all that run are resting. */
static bool ask_for_rest(Campaign *campaign, bool rest) {
    bool resting = true;
    for (uint32_t i = 0; i < campaign->options->jobs; i++) {
        Worker *worker = &campaign->workers[i];
        worker->ipc->fuzz.rest = rest;
        resting &= !worker->pid || (worker->ipc->fuzz.resting && !worker->ipc->stop);
    }
    return resting;
}

bool campaign_do_background_job(Campaign *campaign, const CampaignListener *listener) {
    bool free_to = !is_called_off(campaign) && !campaign->outage.tries &&
                   campaign_count_programs(campaign) > 0;
    double seconds = 0;
    Entry *entry = free_to ? choose_entry(campaign, &seconds) : NULL;
    if (!entry)
        seconds = free_to ? time_to_recheck(campaign) : 0;
    if (!ask_for_rest(campaign, seconds > 0) || seconds <= 0)
        return false;
    if (entry)
        minimize_entry(campaign, listener, entry, seconds);
    else
        recheck(campaign, listener, seconds);
    campaign_take_gpu_faults(campaign, listener);
    return true;
}
