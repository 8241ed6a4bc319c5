#include "campaign/campaign.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/random.h"
#include "campaign/learning.h"
#include "runner/supervisor/crash_analysis.h"
#include "runner/supervisor/gpu_fault.h"
#include "runner/supervisor/kernel_log.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A worker that keeps failing before it has run anything will not do better next time. */
enum { MAX_IDLE_FAILURES = 3 };
/* A minute by default, which a GPU's reset takes a fraction of. */
enum { OUTAGE_TIMEOUTS = 6 };
#define LONGEST_RETRY_SECONDS 5.0
/* It runs on for up to this share of --time to make up for time that was lost, so that one known
 * hang does not fail a sign-off that asks for all of that time. */
#define OVERTIME_SHARE 0.01
/* Of each step, which takes about ten times as long. */
#define AUDIT_SECONDS 0.005
/* Of the time, for programs that keep a known trigger; the first of them has a worker to start. */
#define WATCHING_SHARE 0.01
#define FIRST_WATCH_SECONDS 0.3

const char *const ending_names[ENDING_COUNT] = {"running",     "time",    "runs",     "finding",
                                                "interrupted", "failure", "gpu-fault"};

static bool make_folder(const char *out, const char *name, Error *error) {
    Error cause;
    char *path = string_format("%s/%s", out, name);
    bool made = (file_make_folder(path, &cause) &&
                 (access(path, W_OK) == 0 || error_set(&cause, 0, "%s", strerror(errno)))) ||
                error_set(error, 0, "%s: %s", path, cause.message);
    free(path);
    return made;
}

bool campaign_init(Campaign *campaign, const CampaignOptions *options, const Discovery *discovery,
                   KnownList *known, Error *error) {
    *campaign =
        (Campaign){options,
                   discovery,
                   known,
                   {&campaign->workspace, &discovery->description, options->minimize_seconds > 0},
                   .learning.triggers = memory_zeroed(1, sizeof(Triggers)),
                   .start = clock_now(),
                   .gpu_faults.texts = json_object()};
    return !options->out || (make_folder(options->out, "corpus", error) &&
                             make_folder(options->out, "findings", error) &&
                             make_folder(options->out, "campaigns", error));
}

bool campaign_open(Campaign *campaign, Error *error) {
    if (!campaign->options->soak.workloads)
        corpus_audit_begin(&campaign->corpus_audit, campaign->options->out);
    if (!workspace_open(&campaign->workspace, campaign->options->out, error))
        return false;
    campaign_recall_gpu_faults(campaign);
    learnt_recall(campaign);
    checks_review(campaign);
    campaign_post_triggers(campaign);
    if (campaign->findings_db.learns && !campaign->options->soak.workloads)
        learnt_list_leftovers(campaign);
    return true;
}

static void give_files(const Campaign *campaign, uint32_t job, SharedState *ipc) {
    const char *out = campaign->options->out;
    char *journal = workspace_journal(&campaign->workspace, job);
    /* libFuzzer would take a path that starts with '-' for a flag. */
    snprintf(ipc->fuzz.corpus, sizeof ipc->fuzz.corpus, "%s%s/corpus", *out == '-' ? "./" : "",
             out);
    snprintf(ipc->campaign.workspace, sizeof ipc->campaign.workspace, "%s",
             campaign->workspace.path);
    snprintf(ipc->campaign.journal, sizeof ipc->campaign.journal, "%s", journal);
    free(journal);
}

static void start_worker(Campaign *campaign, Worker *worker) {
    Request *request = &worker->ipc->request;
    request->seed = random_mix(campaign->options->seed, campaign->starts++);
    worker->ipc->program_size = 0;
    worker_start(worker);
}

void campaign_start(Campaign *campaign) {
    const CampaignOptions *options = campaign->options;
    const Capabilities *capabilities = &campaign->discovery->description.capabilities;
    Request request = {
        options->soak.workloads ? TASK_SOAK : TASK_FUZZ, campaign->discovery->selection,
        capabilities_apis(capabilities, ALL_BRIDGES) | options->soak.apis, capabilities->bridges};
    campaign->workers = memory_zeroed(options->jobs, sizeof *campaign->workers);
    campaign->start = clock_now();
    for (uint32_t i = 0; i < options->jobs; i++) {
        request.runs = (options->runs + options->jobs - 1 - i) / options->jobs;
        worker_init(&campaign->workers[i], &request, options->timeout);
        SharedState *ipc = campaign->workers[i].ipc;
        ipc->campaign.lanes = options->lanes;
        ipc->fuzz.blind = options->blind;
        ipc->fuzz.runs_corpus = i == 0;
        ipc->fuzz.planting = options->planting;
        ipc->soak.order = options->soak;
        ipc->bench.counts_own_time = options->counts_own_time;
        if (options->out)
            give_files(campaign, i, ipc);
        /* A planted fault would strike the check too, and count that. */
        if (!options->planting.wanted)
            ipc->health = HEALTH_UNTRIED;
        if (options->filter_options)
            ipc->campaign.guidance.filter_options = *options->filter_options;
        ipc->campaign.guidance.kept_out = campaign->gpu_faults.kept_out;
    }
    campaign_post_triggers(campaign);
    for (uint32_t i = 0; i < options->jobs; i++) {
        if ((request.runs || !options->runs) && campaign->stopped == 0)
            start_worker(campaign, &campaign->workers[i]);
    }
}

void campaign_stop(Campaign *campaign) {
    if (campaign->stopped == 0)
        campaign->stopped = clock_now();
    for (uint32_t i = 0; campaign->workers && i < campaign->options->jobs; i++)
        campaign->workers[i].ipc->stop = true;
}

void campaign_end(Campaign *campaign, Ending ending) {
    if (campaign->ending == ENDING_NONE)
        campaign->ending = ending;
    campaign_stop(campaign);
}

void campaign_break_off(Campaign *campaign, const Error *error) {
    if (!campaign->broken)
        campaign->error = *error;
    campaign->broken = campaign->findings_db.disk_is_full = true;
    campaign->ending = ENDING_FAILURE;
    if (campaign->workspace.path)
        workspace_free_reserve(&campaign->workspace);
    campaign_stop(campaign);
}

void campaign_warn(Campaign *campaign, const CampaignListener *listener, const char *message) {
    Error error;
    if (listener->warn) {
        listener->warn(listener->context, message);
    } else {
        error_set(&error, 0, "%s", message);
        campaign_break_off(campaign, &error);
    }
}

void campaign_lose_worker(Campaign *campaign, const Error *error,
                          const CampaignListener *listener) {
    uint64_t programs = campaign_count_programs(campaign);
    campaign->own_failures++;
    campaign->idle_failures =
        programs == campaign->programs_at_failure ? campaign->idle_failures + 1 : 0;
    campaign->programs_at_failure = programs;
    if (campaign->idle_failures >= MAX_IDLE_FAILURES)
        campaign_break_off(campaign, error);
    else
        campaign_warn(campaign, listener, error->message);
}

/* A GPU that is being reset refuses work for a while, so this tries again, ever more slowly. */
static void wait_for_device(Campaign *campaign, const Error *cause,
                            const CampaignListener *listener) {
    Outage *outage = &campaign->outage;
    double now = clock_now();
    if (!outage->tries)
        *outage = (Outage){.since = now, .programs = campaign_count_programs(campaign)};
    outage->next_try = now + MIN((now - outage->since) / 2, LONGEST_RETRY_SECONDS);
    outage->cause = *cause;
    if (++outage->tries == 2) {
        char *message = string_format("the device does not work, so the campaign waits for it: %s",
                                      cause->message);
        campaign_warn(campaign, listener, message);
        free(message);
    }
}

/* An outage that the campaign's end cuts short is no pass either. */
static void watch_outage(Campaign *campaign) {
    Outage *outage = &campaign->outage;
    if (outage->tries && campaign_count_programs(campaign) > outage->programs)
        *outage = (Outage){0};
    double length = clock_now() - outage->since;
    if (outage->tries < 2 || campaign->broken ||
        (campaign->stopped == 0 && length < OUTAGE_TIMEOUTS * campaign->options->timeout))
        return;
    Error error;
    Text lines = {0};
    kernel_log_print(campaign->start, &lines);
    error_set(
        &error, 0,
        "the device stays dead: no worker could use it in %u tries over %.0f s. It may need a "
        "reset or a reboot. The last try: %s%s%s",
        outage->tries, length, outage->cause.message, lines.size ? "\nThe kernel's log:\n" : "",
        text_string(&lines));
    text_free(&lines);
    campaign_break_off(campaign, &error);
}

static void fail_to_start(Campaign *campaign, Worker *worker, Event event,
                          const CampaignListener *listener) {
    SharedState *ipc = worker->ipc;
    Error error = ipc->error;
    if (event != EVENT_FINISHED)
        crash_explain_loss(worker, event, &error);
    /* A device that is being reset refuses everything, which is no second bug. */
    bool may_be_reset = event == EVENT_FINISHED && campaign->had_mishap;
    bool is_filed = !may_be_reset && campaign_take_in_startup(campaign, worker, event, listener);
    /* The fuzzing itself has to report what is wrong with such a driver. */
    if (ipc->health == HEALTH_UNTRIED && ipc->checking)
        ipc->health = HEALTH_UNWATCHED;
    else if (is_filed || (ipc->health == HEALTH_PROVEN && campaign_count_programs(campaign)))
        wait_for_device(campaign, &error, listener);
    else
        campaign_lose_worker(campaign, &error, listener);
}

/* The watchdog covers only drivers, and a fuzzing worker may be reading a large corpus. Programs
 * that have begun, and a soak's last look for leaks, are waited for. Whoever interrupts will not
 * wait long; what was in flight then stays in the journal. */
static bool is_overdue(const Campaign *campaign, const Worker *worker) {
    const SharedState *ipc = worker->ipc;
    return interrupt_age() > INTERRUPT_GRACE_SECONDS ||
           (campaign->stopped > 0 && ipc->request.task == TASK_FUZZ && !ipc->in_program &&
            !ipc->breadcrumb.busy && clock_now() > campaign->stopped + worker->timeout);
}

static void tend(Campaign *campaign, uint32_t job, const CampaignListener *listener) {
    Worker *worker = &campaign->workers[job];
    const SharedState *ipc = worker->ipc;
    worker->expects_deadlock = campaign_has_hung_in(campaign, shared_breadcrumb(ipc)->call);
    Event event = worker_look(worker);
    bool is_abandoned = false;
    if (ipc->campaign.unwritten)
        campaign_break_off(campaign, &ipc->campaign.unwritten_error);
    if (ipc->ready && campaign->ready == 0) {
        campaign->ready = clock_now();
        campaign->earlier_suspension = workers_suspended_seconds();
    }
    if (event == EVENT_NONE) {
        if (!worker->pid || !is_overdue(campaign, worker))
            return;
        worker_kill(worker);
        is_abandoned = ipc->in_program;
        campaign->abandoned += is_abandoned;
    } else if (!ipc->ready) {
        fail_to_start(campaign, worker, event, listener);
    } else if (event != EVENT_FINISHED && strcmp(worker->ending, GPU_FAULT) != 0) {
        campaign_take_in(campaign, worker, event, listener);
    }
    campaign_take_gpu_faults(campaign, listener);
    if (worker->pid)
        return;
    if (ipc->ready)
        campaign->had_mishap = event != EVENT_FINISHED || ipc->poisoned;
    if (event != EVENT_NONE)
        worker->ipc->holds_finding = false;
    campaign_take_in_held(campaign, worker, listener);
    if (campaign->workspace.path && !campaign->has_unsaved && !is_abandoned)
        workspace_drop_journal(&campaign->workspace, job);
}

/* No program runs while the supervisor or the workers are stopped, or hung, or the device is out.
 */
static void count_lost_time(Campaign *campaign) {
    double now = clock_now();
    double of_workers = 0;
    if (campaign->outage.tries > 1)
        campaign->outage_seconds += now - campaign->last_step;
    campaign->last_step = now;
    for (uint32_t i = 0; i < campaign->options->jobs; i++)
        of_workers += campaign->workers[i].lost_seconds / campaign->options->jobs;
    if (campaign->ready > 0)
        campaign->lost_seconds = workers_suspended_seconds() - campaign->earlier_suspension +
                                 campaign->outage_seconds + of_workers;
}

static bool has_work(const Campaign *campaign, const SharedState *ipc) {
    return campaign->stopped == 0 &&
           (!campaign->options->runs || ipc->counters.programs < ipc->request.runs);
}

void campaign_heed(Campaign *campaign) {
    const CampaignOptions *options = campaign->options;
    Error error;
    if (interrupt_came())
        campaign_end(campaign, ENDING_INTERRUPTED);
    /* However short the time, a campaign that ran nothing would be no pass. */
    double overtime = MIN(campaign->lost_seconds, OVERTIME_SHARE * options->seconds);
    if (options->seconds > 0 && campaign->ready > 0 &&
        clock_now() >= campaign->ready + options->seconds + overtime &&
        (campaign_count_programs(campaign) || campaign->gpu_faults.kept_out.count))
        campaign_end(campaign, ENDING_TIME);
    if (workers_unkillable() && !campaign->broken) {
        error_set(&error, 0,
                  "worker %d cannot be killed, and still holds the device. The machine may need a "
                  "reboot.",
                  workers_unkillable());
        campaign_break_off(campaign, &error);
    }
}

/* Programs that keep a trigger fail, and each failure takes an experiment. */
static bool has_time_to_watch(const Campaign *campaign) {
    return campaign->options->out && !campaign->options->soak.workloads &&
           campaign->learning.recognizing_seconds + FIRST_WATCH_SECONDS <
               WATCHING_SHARE * (clock_now() - campaign->start);
}

bool campaign_tend(Campaign *campaign, const CampaignListener *listener) {
    const CampaignOptions *options = campaign->options;
    bool running = false;
    history_sample(&campaign->history, campaign);
    for (uint32_t i = 0; i < options->jobs; i++) {
        Worker *worker = &campaign->workers[i];
        worker->ipc->campaign.guidance.watches = has_time_to_watch(campaign);
        worker->ipc->campaign.guidance.has_backlog = learning_count_waiting(campaign) >= BACKLOG;
        tend(campaign, i, listener);
        count_lost_time(campaign);
        campaign_heed(campaign);
        watch_outage(campaign);
        if (!worker->pid && has_work(campaign, worker->ipc) &&
            clock_now() >= campaign->outage.next_try)
            start_worker(campaign, worker);
        running |= worker->pid || has_work(campaign, worker->ipc);
    }
    if (!running)
        campaign_end(campaign, ENDING_RUNS);
    return running;
}

bool campaign_step(Campaign *campaign, const CampaignListener *listener) {
    workers_sleep(campaign->workers, campaign->options->jobs);
    bool running = campaign_tend(campaign, listener);
    corpus_audit_advance(&campaign->corpus_audit, &campaign->discovery->description.capabilities,
                         running || interrupt_came() ? AUDIT_SECONDS : INFINITY);
    return running;
}

uint64_t campaign_count_programs(const Campaign *campaign) {
    uint64_t count = 0;
    for (uint32_t i = 0; campaign->workers && i < campaign->options->jobs; i++)
        count += campaign->workers[i].ipc->counters.programs;
    return count;
}

/* A worker at a time, so that the loops are vectorized. */
static uint32_t count_features(const Worker *workers, uint32_t jobs) {
    uint8_t *seen = memory_zeroed(FEATURE_COUNT, 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < jobs; i++) {
        const uint8_t *hits = workers[i].ipc->campaign.features;
        for (size_t feature = 0; feature < FEATURE_COUNT; feature++)
            seen[feature] |= hits[feature];
    }
    for (size_t feature = 0; feature < FEATURE_COUNT; feature++)
        count += seen[feature] != 0;
    free(seen);
    return count;
}

Totals campaign_totals(const Campaign *campaign) {
    Totals totals = {clock_now() - campaign->start};
    uint32_t jobs = campaign->workers ? campaign->options->jobs : 0;
    for (uint32_t i = 0; i < jobs; i++) {
        const Counters *counters = &campaign->workers[i].ipc->counters;
        totals.programs += counters->programs;
        totals.steps += counters->steps;
        totals.steps_checked += counters->steps_checked;
        totals.handoffs += counters->handoffs;
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            totals.programs_with[bridge] += counters->programs_with[bridge];
    }
    if (totals.programs && campaign->ready > 0)
        totals.tested_seconds =
            MAX(campaign->last_step - campaign->ready - campaign->lost_seconds, 0);
    totals.features = count_features(campaign->workers, jobs);
    return totals;
}

void campaign_free(Campaign *campaign) {
    for (uint32_t i = 0; campaign->workers && i < campaign->options->jobs; i++)
        worker_free(&campaign->workers[i]);
    free(campaign->workers);
    json_decref(campaign->gpu_faults.texts);
    corpus_audit_free(&campaign->corpus_audit);
    session_end(&campaign->learning.foreground.session);
    session_end(&campaign->learning.background.session);
    names_free(&campaign->learning.leftovers);
    free(campaign->learning.triggers);
    findings_db_free(&campaign->findings_db);
    workspace_close(&campaign->workspace);
}
