#include "fuzzers/campaign.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "program/print.h"
#include "triage/autopsy.h"
#include "triage/provoke.h"
#include "triage/replay.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A worker that keeps failing before it has run anything will not do better next time. */
enum { MAX_IDLE_FAILURES = 3 };

static bool make_folder(const char *out, const char *name, Problem *problem) {
    Problem cause;
    char *path = string_format("%s/%s", out, name);
    bool made = (file_make_folder(path, &cause) &&
                 (access(path, W_OK) == 0 || refuse(&cause, 0, "%s", strerror(errno)))) ||
                refuse(problem, 0, "%s: %s", path, cause.message);
    free(path);
    return made;
}

bool campaign_init(Campaign *campaign, const CampaignOptions *options, const Survey *survey,
                   const KnownList *known, Problem *problem) {
    *campaign = (Campaign){
        options, survey, {options->out, known, &survey->description}, .start = clock_now()};
    return !options->out || (make_folder(options->out, "corpus", problem) &&
                             make_folder(options->out, "findings", problem));
}

static void start_worker(Campaign *campaign, Worker *worker) {
    Request *request = &worker->exchange->request;
    request->seed = random_mix(campaign->options->seed, campaign->starts++);
    worker->exchange->batch_count = 0;
    worker_start(worker);
}

void campaign_start(Campaign *campaign) {
    const CampaignOptions *options = campaign->options;
    const Capabilities *capabilities = &campaign->survey->description.capabilities;
    Request request = {TASK_FUZZ,
                       campaign->survey->selection,
                       capabilities_apis(capabilities, ALL_BRIDGES),
                       capabilities->bridges,
                       .lanes = options->lanes,
                       .blind = options->blind,
                       .planting = options->planting};
    /* libFuzzer would take a path that starts with '-' for a flag. */
    if (options->out)
        snprintf(request.corpus, sizeof request.corpus, "%s%s/corpus",
                 *options->out == '-' ? "./" : "", options->out);
    campaign->workers = memory_zeroed(options->jobs, sizeof *campaign->workers);
    campaign->start = clock_now();
    for (uint32_t i = 0; i < options->jobs; i++) {
        request.runs = (options->runs + options->jobs - 1 - i) / options->jobs;
        request.runs_corpus = i == 0;
        worker_init(&campaign->workers[i], &request, options->timeout);
        if (options->bearing)
            campaign->workers[i].exchange->guidance.bearing = *options->bearing;
        if (request.runs || !options->runs)
            start_worker(campaign, &campaign->workers[i]);
    }
}

void campaign_stop(Campaign *campaign) {
    if (campaign->stopped == 0)
        campaign->stopped = clock_now();
    for (uint32_t i = 0; i < campaign->options->jobs; i++)
        campaign->workers[i].exchange->stop = true;
}

void campaign_break_off(Campaign *campaign, const Problem *problem) {
    if (!campaign->broken)
        campaign->problem = *problem;
    campaign->broken = true;
    campaign_stop(campaign);
}

static void lose_worker(Campaign *campaign, const Problem *problem,
                        const CampaignListener *listener) {
    uint64_t programs = campaign_totals(campaign).programs;
    campaign->own_failures++;
    campaign->idle_failures =
        programs == campaign->programs_at_failure ? campaign->idle_failures + 1 : 0;
    campaign->programs_at_failure = programs;
    if (campaign->idle_failures >= MAX_IDLE_FAILURES)
        campaign_break_off(campaign, problem);
    else
        listener->warn(listener->context, problem->message);
}

static bool always_fails(void *context, const Program *program, Finding *finding) {
    const Campaign *campaign = context;
    ReplayOptions how = {campaign->survey->selection, PROVOKE_RUNS, campaign->options->timeout};
    ReplayResult result;
    bool sound = replay(program, &how, &result, NULL);
    return provoke_judge(&result, finding) && sound;
}

static void make_reliable(Campaign *campaign, Entry *entry, const Worker *worker) {
    Finding finding = entry->finding;
    Program program;
    Problem problem;
    if (exchange_get_program(worker->exchange, finding.lane, &program) &&
        provoke(&program, &finding, always_fails, campaign) &&
        !ledger_improve(&campaign->ledger, entry, &finding, &program, &problem))
        campaign_break_off(campaign, &problem);
    program_free(&program);
}

static void tell_unsaved(const Finding *finding, const Worker *worker,
                         const CampaignListener *listener) {
    Text text = {0};
    Program program;
    text_add(&text, "this finding could not be saved: ");
    finding_print(finding, &text);
    if (exchange_get_program(worker->exchange, finding->lane, &program))
        print_numbered_program(&program, &text);
    listener->warn(listener->context, text.bytes);
    program_free(&program);
    text_free(&text);
}

static void steer_away(Campaign *campaign, const Entry *entry, const Finding *finding,
                       const Worker *worker, Event event) {
    Program program;
    if (!exchange_get_program(worker->exchange, finding->lane, &program))
        return;
    Hit hit = guidance_describe_hit(entry->id, finding, &program,
                                    event != EVENT_FINDING || worker->exchange->poisoned);
    for (uint32_t i = 0; i < campaign->options->jobs; i++)
        guidance_post(&campaign->workers[i].exchange->guidance, &hit);
    program_free(&program);
}

static void file_finding(Campaign *campaign, Worker *worker, Event event,
                         const CampaignListener *listener) {
    Finding finding;
    Problem problem;
    if (!autopsy(worker, event, &finding, &problem)) {
        lose_worker(campaign, &problem, listener);
        return;
    }
    if (listener->take) {
        bool known = listener->take(listener->context, &finding);
        if (event == EVENT_FINDING)
            worker_resume(worker, known);
        return;
    }
    Entry *entry = ledger_add(&campaign->ledger, &finding, worker, &problem);
    if (entry)
        steer_away(campaign, entry, &finding, worker, event);
    if (!entry) {
        tell_unsaved(&finding, worker, listener);
        campaign_break_off(campaign, &problem);
    } else if (entry->hits == 1) {
        entry->first_program = campaign_totals(campaign).programs;
        if (entry->is_first && !entry->known)
            make_reliable(campaign, entry, worker);
        listener->found(listener->context, entry);
        if (!entry->known && campaign->options->until_finding)
            campaign_stop(campaign);
    }
    if (event == EVENT_FINDING)
        worker_resume(worker, entry && entry->known);
}

static void tend(Campaign *campaign, Worker *worker, const CampaignListener *listener) {
    const Exchange *exchange = worker->exchange;
    Event event = worker_look(worker);
    if (event == EVENT_NONE) {
        /* The watchdog covers only drivers, and a worker may be reading a large corpus. */
        if (worker->pid && campaign->stopped > 0 && !exchange->beacon.busy &&
            clock_now() > campaign->stopped + worker->timeout)
            worker_kill(worker);
        return;
    }
    if (event != EVENT_FINISHED)
        file_finding(campaign, worker, event, listener);
    else if (exchange->refused)
        lose_worker(campaign, &exchange->problem, listener);
    bool has_runs = !exchange->request.runs || exchange->tally.programs < exchange->request.runs;
    if (!worker->pid && campaign->stopped == 0 && has_runs)
        start_worker(campaign, worker);
}

bool campaign_step(Campaign *campaign, const CampaignListener *listener) {
    const CampaignOptions *options = campaign->options;
    bool running = false;
    workers_sleep(campaign->workers, options->jobs);
    history_sample(&campaign->history, campaign);
    /* However short the time, a campaign that ran nothing would be no pass. */
    if (options->seconds > 0 && clock_now() >= campaign->start + options->seconds &&
        campaign_totals(campaign).programs)
        campaign_stop(campaign);
    for (uint32_t i = 0; i < options->jobs; i++) {
        tend(campaign, &campaign->workers[i], listener);
        running |= campaign->workers[i].pid != 0;
    }
    return running;
}

Totals campaign_totals(const Campaign *campaign) {
    Totals totals = {clock_now() - campaign->start};
    uint32_t jobs = campaign->workers ? campaign->options->jobs : 0;
    for (uint32_t i = 0; i < jobs; i++) {
        const Tally *tally = &campaign->workers[i].exchange->tally;
        totals.programs += tally->programs;
        totals.steps += tally->steps;
        totals.steps_checked += tally->steps_checked;
        totals.handoffs += tally->handoffs;
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            totals.programs_with[bridge] += tally->programs_with[bridge];
    }
    for (size_t feature = 0; feature < FEATURE_COUNT; feature++) {
        uint8_t seen = 0;
        for (uint32_t i = 0; i < jobs; i++)
            seen |= campaign->workers[i].exchange->features[feature];
        totals.features += seen != 0;
    }
    return totals;
}

void campaign_free(Campaign *campaign) {
    for (uint32_t i = 0; campaign->workers && i < campaign->options->jobs; i++)
        worker_free(&campaign->workers[i]);
    free(campaign->workers);
    ledger_free(&campaign->ledger);
}
