/* Turns what happened to a campaign's worker into a finding in the findings database. */
#include "campaign/campaign.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "finding/dedup.h"
#include "finding/describe.h"
#include "program/print.h"
#include "runner/supervisor/crash_analysis.h"
#include "runner/supervisor/session.h"
#include "runner/supervisor/startup_failure.h"
#include "triage/blame.h"
#include "triage/provoke.h"

#include <stdlib.h>

/* After that many, the summary's count will do. */
enum { TOLD_SHORTAGES = 3 };

static bool must_end(void *context __attribute__((unused))) {
    return interrupt_came() || workers_unkillable();
}

static bool always_fails(void *context, const Program *program, Finding *finding) {
    const Campaign *campaign = context;
    Session session = {&campaign->discovery->selection, campaign->options->timeout,
                       .interrupted = must_end};
    ReplayResult result = {0};
    session_expect(&session, program);
    bool sound = session_run(&session, &(Job){program, 1, PROVOKE_RUNS}, &result, NULL);
    session_end(&session);
    return provoke_judge(&result, finding) && sound;
}

static void make_reliable(Campaign *campaign, Entry *entry, const Worker *worker) {
    Finding finding = entry->finding;
    Program program;
    Error error;
    if (shared_get_program(worker->ipc, finding.lane, &program) &&
        provoke(&program, &finding, always_fails, campaign)) {
        blame_carry_over(&entry->finding, &program, &finding);
        if (!findings_db_improve(&campaign->findings_db, entry, &finding, &program, NULL, &error))
            campaign_break_off(campaign, &error);
    }
    program_free(&program);
}

static void tell_unsaved(Campaign *campaign, const Finding *finding, const Worker *worker,
                         const CampaignListener *listener) {
    Text text = {0};
    Program program;
    text_add(&text, "this finding could not be saved: ");
    finding_print(finding, &text);
    if (shared_get_program(worker->ipc, finding->lane, &program))
        print_numbered_program(&program, &text);
    campaign_warn(campaign, listener, text.bytes);
    program_free(&program);
    text_free(&text);
}

static void steer_away(Campaign *campaign, const char *bug, const Finding *finding,
                       const Worker *worker, Event event) {
    Program program;
    if (!shared_get_program(worker->ipc, finding->lane, &program))
        return;
    Hit hit = guidance_describe_hit(bug, finding, &program,
                                    event != EVENT_FINDING || worker->ipc->poisoned ||
                                        worker->ipc->finding.kind == FINDING_LEAK);
    for (uint32_t i = 0; i < campaign->options->jobs; i++)
        guidance_post(&campaign->workers[i].ipc->campaign.guidance, &hit);
    program_free(&program);
}

/* The campaign stops if the disk is full, but not before the finding has had the reserve. */
static Entry *save(Campaign *campaign, const Finding *finding, const Worker *worker) {
    Error error;
    Entry *entry = findings_db_add(&campaign->findings_db, finding, worker, &error);
    if (entry)
        return entry;
    campaign_break_off(campaign, &error);
    return findings_db_add(&campaign->findings_db, finding, worker, &error);
}

static void tell_shortage(Campaign *campaign, const CampaignListener *listener) {
    if (campaign->shortages++ < TOLD_SHORTAGES)
        campaign_warn(campaign, listener,
                      "a worker ran out of memory, and was replaced. No program of its last batch "
                      "does so alone in a fresh one, so this is not a finding.");
}

static void announce(Campaign *campaign, Entry *entry, const CampaignListener *listener) {
    rechecks_note_hit(&campaign->background_jobs.rechecks, entry->known);
    entry->first_program = campaign_count_programs(campaign);
    if (listener->found)
        listener->found(listener->context, entry);
    if (!entry->known && campaign->options->until_finding)
        campaign_end(campaign, ENDING_FINDING);
}

static Entry *save_or_tell(Campaign *campaign, const Finding *finding, const Worker *worker,
                           const CampaignListener *listener) {
    Entry *entry = save(campaign, finding, worker);
    if (entry)
        return entry;
    tell_unsaved(campaign, finding, worker, listener);
    campaign->has_unsaved = true;
    return NULL;
}

Entry *campaign_file(Campaign *campaign, const Finding *finding, const Worker *worker,
                     const CampaignListener *listener) {
    if (listener->take) {
        listener->take(listener->context, finding);
        return NULL;
    }
    Entry *entry = save_or_tell(campaign, finding, worker, listener);
    if (entry && entry->hits == 1) {
        /* The one has no steps to lose, and the other must not run again. */
        entry->minimize_attempted = finding->at_startup || finding_is_gpu_fault(finding);
        announce(campaign, entry, listener);
    }
    return entry;
}

static void file_startup_failure(Campaign *campaign, const StartupFailure *failure,
                                 const CampaignListener *listener) {
    Worker worker;
    startup_failure_restore(failure, &worker);
    campaign_file(campaign, &failure->finding, &worker, listener);
    worker_free(&worker);
}

void campaign_take_in_discovery(Campaign *campaign, const CampaignListener *listener) {
    /* So that the finding names a driver that did not start, and a known entry for it applies. */
    Discovery *assumed = discovery_assume_failed_parts(campaign->discovery);
    campaign->findings_db.description = &assumed->description;
    for (size_t i = 0; i < assumed->failure_count; i++)
        file_startup_failure(campaign, &assumed->failures[i], listener);
    campaign_take_gpu_faults(campaign, listener);
    campaign->findings_db.description = &campaign->discovery->description;
    free(assumed);
}

bool campaign_take_in_startup(Campaign *campaign, const Worker *worker, Event event,
                              const CampaignListener *listener) {
    StartupFailure *failure = memory_zeroed(1, sizeof *failure);
    bool is_bug = startup_failure_of_ending(failure, worker, event);
    if (is_bug)
        file_startup_failure(campaign, failure, listener);
    free(failure);
    return is_bug;
}

void campaign_take_in_held(Campaign *campaign, const Worker *worker,
                           const CampaignListener *listener) {
    SharedState *ipc = worker->ipc;
    if (ipc->holds_finding)
        campaign_file(campaign, &ipc->held_finding, worker, listener);
    if (ipc->soak.holds_leak) {
        Finding leak = ipc->soak.held_leak;
        describe_add_line(&leak, "The worker ended before it could save a program of that profile, "
                                 "so this is the last one that it ran.");
        finding_add_soak_place(&leak, ipc->soak.place);
        campaign_file(campaign, &leak, worker, listener);
    }
    ipc->holds_finding = ipc->soak.holds_leak = false;
}

void campaign_take_in(Campaign *campaign, Worker *worker, Event event,
                      const CampaignListener *listener) {
    Finding finding;
    Error error;
    bool doubtful =
        !listener->take && crash_ran_out_of_memory(worker, event) &&
        (event != EVENT_FINDING || !findings_db_has(&campaign->findings_db, &worker->ipc->finding));
    if (doubtful && worker->ipc->batch_count) {
        if (!crash_recurs_alone(worker, event, &finding)) {
            tell_shortage(campaign, listener);
            return;
        }
        event = EVENT_DIED;
    } else if (!crash_analyze(worker, event, &finding, &error)) {
        campaign_lose_worker(campaign, &error, listener);
        return;
    }
    if (listener->take) {
        bool known = listener->take(listener->context, &finding);
        if (known)
            steer_away(campaign, finding.signature, &finding, worker, event);
        if (event == EVENT_FINDING)
            worker_resume(worker, known);
        return;
    }
    if (!campaign->broken)
        blame_policy_run(&campaign->blame_queue, &campaign->findings_db, worker, &finding);
    if (campaign->options->soak.workloads)
        finding_add_soak_place(&finding, worker->ipc->soak.place);
    Entry *entry = save_or_tell(campaign, &finding, worker, listener);
    /* The program of a slow leak is only one of many. */
    if (entry && !finding_is_slow_leak(&finding))
        steer_away(campaign, entry->id, &finding, worker, event);
    if (entry && entry->hits == 1) {
        if (entry->is_first && !entry->known && !campaign->broken)
            make_reliable(campaign, entry, worker);
        announce(campaign, entry, listener);
    }
    if (event == EVENT_FINDING)
        worker_resume(worker, entry && entry->known);
}
