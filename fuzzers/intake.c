/* Turns what happened to a campaign's worker into a finding in the ledger. */
#include "fuzzers/campaign.h"

#include "base/interrupt.h"
#include "program/print.h"
#include "triage/autopsy.h"
#include "triage/culprit.h"
#include "triage/identity.h"
#include "triage/provoke.h"
#include "triage/session.h"

/* After that many, the summary's count will do. */
enum { TOLD_SHORTAGES = 3 };

static bool must_end(void *context __attribute__((unused))) {
    return interrupt_came() || workers_unkillable();
}

static bool always_fails(void *context, const Program *program, Finding *finding) {
    const Campaign *campaign = context;
    Session session = {&campaign->survey->selection, campaign->options->timeout,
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
    Problem problem;
    if (exchange_get_program(worker->exchange, finding.lane, &program) &&
        provoke(&program, &finding, always_fails, campaign)) {
        culprit_carry_over(&entry->finding, &program, &finding);
        if (!ledger_improve(&campaign->ledger, entry, &finding, &program, NULL, &problem))
            campaign_break_off(campaign, &problem);
    }
    program_free(&program);
}

static void tell_unsaved(Campaign *campaign, const Finding *finding, const Worker *worker,
                         const CampaignListener *listener) {
    Text text = {0};
    Program program;
    text_add(&text, "this finding could not be saved: ");
    finding_print(finding, &text);
    if (exchange_get_program(worker->exchange, finding->lane, &program))
        print_numbered_program(&program, &text);
    campaign_warn(campaign, listener, text.bytes);
    program_free(&program);
    text_free(&text);
}

static void steer_away(Campaign *campaign, const char *bug, const Finding *finding,
                       const Worker *worker, Event event) {
    Program program;
    if (!exchange_get_program(worker->exchange, finding->lane, &program))
        return;
    Hit hit = guidance_describe_hit(bug, finding, &program,
                                    event != EVENT_FINDING || worker->exchange->poisoned ||
                                        worker->exchange->finding.kind == FINDING_LEAK);
    for (uint32_t i = 0; i < campaign->options->jobs; i++)
        guidance_post(&campaign->workers[i].exchange->guidance, &hit);
    program_free(&program);
}

/* The campaign stops if the disk is full, but not before the finding has had the reserve. */
static Entry *save(Campaign *campaign, const Finding *finding, const Worker *worker) {
    Problem problem;
    Entry *entry = ledger_add(&campaign->ledger, finding, worker, &problem);
    if (entry)
        return entry;
    campaign_break_off(campaign, &problem);
    return ledger_add(&campaign->ledger, finding, worker, &problem);
}

static void tell_shortage(Campaign *campaign, const CampaignListener *listener) {
    if (campaign->shortages++ < TOLD_SHORTAGES)
        campaign_warn(campaign, listener,
                      "a worker ran out of memory, and was replaced. No program of its last batch "
                      "does so alone in a fresh one, so this is not a finding.");
}

bool campaign_take_in(Campaign *campaign, Worker *worker, Event event,
                      const CampaignListener *listener) {
    Finding finding;
    Problem problem;
    bool doubtful =
        !listener->take && autopsy_ran_out_of_memory(worker, event) &&
        (event != EVENT_FINDING || !ledger_has(&campaign->ledger, &worker->exchange->finding));
    if (doubtful && worker->exchange->batch_count) {
        if (!autopsy_recurs_alone(worker, event, &finding)) {
            tell_shortage(campaign, listener);
            return true;
        }
        event = EVENT_DIED;
    } else if (!autopsy(worker, event, &finding, &problem)) {
        campaign_lose_worker(campaign, &problem, listener);
        return true;
    }
    if (listener->take) {
        bool known = listener->take(listener->context, &finding);
        if (known)
            steer_away(campaign, finding.signature, &finding, worker, event);
        if (event == EVENT_FINDING)
            worker_resume(worker, known);
        return true;
    }
    if (!campaign->broken)
        inquest_hold(&campaign->inquest, &campaign->ledger, worker, &finding);
    if (campaign->options->soak.workloads)
        finding_add_soak_place(&finding, worker->exchange->soaking.place);
    Entry *entry = save(campaign, &finding, worker);
    /* The program of a slow leak is only one of many. */
    if (entry && !finding_is_slow_leak(&finding))
        steer_away(campaign, entry->id, &finding, worker, event);
    if (!entry) {
        tell_unsaved(campaign, &finding, worker, listener);
    } else if (entry->hits == 1) {
        rechecks_note_hit(&campaign->chores.rechecks, entry->known);
        entry->first_program = campaign_count_programs(campaign);
        if (entry->is_first && !entry->known && !campaign->broken)
            make_reliable(campaign, entry, worker);
        if (listener->found)
            listener->found(listener->context, entry);
        if (!entry->known && campaign->options->until_finding)
            campaign_end(campaign, ENDING_FINDING);
    }
    if (event == EVENT_FINDING)
        worker_resume(worker, entry && entry->known);
    return entry;
}
