/* Turns what happened to a campaign's worker into a finding in the findings database. */
#include "campaign/learning.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "finding/describe.h"
#include "finding/way.h"
#include "program/print.h"
#include "runner/supervisor/crash_analysis.h"
#include "runner/supervisor/session.h"
#include "runner/supervisor/startup_failure.h"
#include "triage/provoke.h"

#include <stdlib.h>
#include <string.h>

/* After that many, the summary's count will do. */
enum { TOLD_SHORTAGES = 3 };

static bool always_fails(void *context, const Program *program, Finding *finding) {
    const Campaign *campaign = context;
    Session session = {&campaign->discovery->selection, campaign->options->timeout,
                       .interrupted = interrupt_came_callback};
    ReplayResult result = {0};
    session_expect(&session, program);
    bool sound = session_run(&session, &(Job){program, .runs = PROVOKE_RUNS}, &result, NULL);
    session_end(&session);
    return provoke_judge(&result, finding) && sound;
}

/* Where findings are not minimized, a race at least gets the stall that makes it show. */
static void make_reliable(Campaign *campaign, Entry *entry, const Worker *worker) {
    Finding finding = entry->finding;
    Program program;
    Error error;
    if (shared_get_program(worker->ipc, &program) &&
        provoke(&program, &finding, always_fails, campaign)) {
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
    if (shared_get_program(worker->ipc, &program))
        print_numbered_program(&program, &text);
    campaign_warn(campaign, listener, text.bytes);
    program_free(&program);
    text_free(&text);
}

/* The step that a failure blames, or else nothing. */
static Trigger suspect_of(const Program *program, const Finding *finding) {
    Plan plan;
    Trigger suspect = {0};
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    for (uint32_t i = 0; i < plan.count; i++)
        if (plan.operations[i].index + 1 ==
                (finding->wait_step ? finding->wait_step : finding->step) &&
            (!suspect.count || strcmp(plan_call(&plan, i), finding->call) == 0))
            suspect =
                (Trigger){1, {term_of(rows[i].action, attributes_unusual(rows[i].attributes))}};
    free(rows);
    plan_free(&plan);
    return suspect;
}

/* Learning takes only seconds, so meanwhile it is better to leave out too much than to fail again.
 * Where there is none, each hit shows what the step does not need. */
static void widen_suspect(Entry *entry, Trigger blamed) {
    Term *term = entry->suspect.steps;
    if (!blamed.count)
        return;
    if (entry->is_pending) {
        blamed.steps->attributes =
            attribute_set_without(blamed.steps->attributes, 0, ATTRIBUTE_BREACH);
        for (size_t row = 0; row < ACTION_COUNT && attributes_have_churn(blamed.steps->attributes);
             row++)
            action_set_add(&blamed.steps->actions, row);
    }
    if (entry->suspect.count) {
        blamed.steps->attributes = attribute_set_both(blamed.steps->attributes, term->attributes);
        action_set_join(&blamed.steps->actions, &term->actions);
    }
    /* That would be every step. */
    if (action_set_count(&blamed.steps->actions) < ACTION_COUNT ||
        !attribute_set_is_empty(blamed.steps->attributes))
        entry->suspect = blamed;
}

/* Any step may have been in progress at a crash that a wait after every step does not bring back.
 * Mostly it is a fence, without which little is tested, and the next flush would crash instead. */
bool campaign_avoids_suspect(const Entry *entry) {
    enum { TELLING_HITS = 4 };
    const Finding *finding = &entry->finding;
    if (!entry->suspect.count || entry->bug)
        return false;
    if (finding->serial)
        return entry->is_pending || finding_costs_worker(finding);
    return entry->is_pending && finding->kind != FINDING_CRASH && finding->kind != FINDING_HANG &&
           entry->hits >= TELLING_HITS;
}

/* An earlier finding fails the run until it is accepted, or its program passes. */
static void list_earlier(Campaign *campaign, KnownBug *bug) {
    FindingsDb *findings_db = &campaign->findings_db;
    CheckStatus status = known_status(bug);
    bool is_there =
        status != CHECK_GONE && status != CHECK_CANNOT_RUN && status != CHECK_FAILS_OTHERWISE;
    Entry *entry = findings_db_find(findings_db, bug->folder);
    if (entry && !is_there && !entry->hits)
        findings_db_forget(findings_db, entry);
    entry = !entry && is_there ? findings_db_recall(findings_db, bug->folder) : NULL;
    if (entry)
        entry->bug = bug;
}

void campaign_post_triggers(Campaign *campaign) {
    Triggers *triggers = campaign->learning.triggers;
    const FindingsDb *findings_db = &campaign->findings_db;
    for (size_t i = 0; i < campaign->known->count; i++)
        if (campaign->known->items[i]->folder)
            list_earlier(campaign, campaign->known->items[i]);
    triggers->count = 0;
    for (size_t i = 0; i < findings_db->count; i++)
        if (campaign_avoids_suspect(&findings_db->entries[i]))
            triggers_add(triggers, &findings_db->entries[i].suspect);
    size_t cheap_count =
        known_add_triggers(campaign->known, &campaign->discovery->description, triggers);
    for (uint32_t i = 0; campaign->workers && i < campaign->options->jobs; i++)
        guidance_post(&campaign->workers[i].ipc->campaign.guidance, triggers, cheap_count);
}

/* The campaign stops if the disk is full, but not before the finding has had the reserve. */
static Entry *save(Campaign *campaign, const Finding *finding, KnownBug *bug,
                   const Worker *worker) {
    Error error;
    Entry *entry = findings_db_add(&campaign->findings_db, finding, bug, worker, &error);
    if (entry)
        return entry;
    campaign_break_off(campaign, &error);
    return findings_db_add(&campaign->findings_db, finding, bug, worker, &error);
}

static void tell_shortage(Campaign *campaign, const CampaignListener *listener) {
    if (campaign->shortages++ < TOLD_SHORTAGES)
        campaign_warn(campaign, listener,
                      "a worker ran out of memory, and was replaced. Its last program "
                      "does not do so in a fresh one, so this is not a finding.");
}

void campaign_announce(Campaign *campaign, Entry *entry, const CampaignListener *listener) {
    if (entry->is_announced)
        return;
    entry->is_announced = true;
    if (listener->found)
        listener->found(listener->context, entry);
    if (!entry_known(entry) && campaign->options->until_finding)
        campaign_end(campaign, ENDING_FINDING);
}

void campaign_announce_rest(Campaign *campaign, const CampaignListener *listener) {
    resemblance_fold_all(campaign);
    for (size_t i = 0; i < campaign->findings_db.count; i++)
        if (campaign->findings_db.entries[i].hits)
            campaign_announce(campaign, &campaign->findings_db.entries[i], listener);
}

/* A failure that has no program to experiment with is accepted by its signature. */
static void keep_for_accepting(Campaign *campaign, const Entry *entry, const Program *program) {
    KnownBug *bug = known_new(entry->id, &entry->finding, campaign->findings_db.description);
    char *folder = findings_db_folder(&campaign->findings_db, entry->id);
    Variant variant = {0};
    Error error;
    bug->folder = memory_copy_string(entry->id);
    LIST_ADD(variant.ways, memory_copy_string(entry->finding.signature));
    program_copy(&variant.program, program);
    program_clear_notes(&variant.program);
    LIST_ADD(bug->variants, variant);
    if (!finding_store_describe_bug(folder, bug, "", &error))
        campaign_break_off(campaign, &error);
    free(folder);
    known_free_bug(bug);
}

static Entry *file(Campaign *campaign, const Finding *finding, KnownBug *bug, const Worker *worker,
                   const CampaignListener *listener) {
    Entry *entry = save(campaign, finding, bug, worker);
    Program program;
    if (!entry) {
        tell_unsaved(campaign, finding, worker, listener);
        campaign->has_unsaved = true;
        return NULL;
    }
    if (!bug && !finding_is_gpu_fault(finding) && shared_get_program(worker->ipc, &program)) {
        if (finding_has_own_program(finding))
            widen_suspect(entry, suspect_of(&program, finding));
        else if (entry->is_first && entry->hits == 1 && !campaign->broken)
            keep_for_accepting(campaign, entry, &program);
        program_free(&program);
    }
    if (entry->hits > 1)
        return entry;
    entry->first_program = campaign_count_programs(campaign);
    if (!bug && entry->is_first && !entry->is_pending && !campaign->broken)
        make_reliable(campaign, entry, worker);
    if (!entry->is_pending)
        campaign_announce(campaign, entry, listener);
    return entry;
}

/* If the program fails even when it is cured of known bugs, that failure is the one to file. */
static KnownBug *identify(Campaign *campaign, Finding *finding, const Worker **worker,
                          const CampaignListener *listener) {
    Experiments *experiments = &campaign->learning.foreground;
    Program program;
    Finding rest;
    double start = clock_now();
    if (!shared_get_program((*worker)->ipc, &program))
        return NULL;
    if (!experiments->campaign)
        experiments_open(experiments, campaign, listener);
    Recognizer recognizer = {campaign->known, campaign->findings_db.description,
                             experiments_runner(experiments)};
    KnownBug *bug = recognize(&recognizer, &program, finding, &rest);
    if (*rest.signature && !listener->take) {
        rest.soak = finding->soak;
        *finding = rest;
        *worker = &experiments->session.worker;
    }
    campaign->learning.recognizing_seconds += clock_now() - start;
    program_free(&program);
    return bug;
}

Entry *campaign_file(Campaign *campaign, const Finding *seen, const Worker *worker,
                     const CampaignListener *listener) {
    Finding finding = *seen;
    KnownBug *bug = identify(campaign, &finding, &worker, listener);
    if (listener->take) {
        listener->take(listener->context, &finding);
        return NULL;
    }
    const Entry *entry = file(campaign, &finding, bug, worker, listener);
    if (!entry)
        return NULL;
    char id[sizeof entry->id];
    memcpy(id, entry->id, sizeof id);
    if (!bug || entry->hits == 1)
        campaign_post_triggers(campaign);
    return findings_db_find(&campaign->findings_db, id);
}

void campaign_take_experiment_failure(const Experiments *experiments, const Finding *finding) {
    if (!finding_is_gpu_fault(finding))
        campaign_file(experiments->campaign, finding, &experiments->session.worker,
                      experiments->listener);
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

/* A death that has once passed with a wait after every step is not run like that at each hit. */
static bool is_another_hit(const Campaign *campaign, const Worker *worker, Event event,
                           Finding *finding) {
    const FindingsDb *findings_db = &campaign->findings_db;
    if (!crash_describe(worker, event, finding))
        return false;
    for (size_t i = 0; i < findings_db->count; i++) {
        const Entry *entry = &findings_db->entries[i];
        if (entry->is_pending && !entry->finding.serial &&
            finding_shares_frame(&entry->finding, finding))
            return true;
    }
    return false;
}

bool campaign_has_hung_in(const Campaign *campaign, const char *call) {
    const FindingsDb *findings_db = &campaign->findings_db;
    for (size_t i = 0; i < findings_db->count; i++) {
        const Entry *entry = &findings_db->entries[i];
        if (!entry->bug && entry->hits && entry->finding.kind == FINDING_HANG &&
            strncmp(entry->finding.call, call, CALL_NAME_SIZE) == 0)
            return true;
    }
    return false;
}

void campaign_take_in(Campaign *campaign, Worker *worker, Event event,
                      const CampaignListener *listener) {
    Finding finding;
    Error error;
    bool doubtful =
        !listener->take && crash_ran_out_of_memory(worker, event) &&
        (event != EVENT_FINDING || !findings_db_has(&campaign->findings_db, &worker->ipc->finding));
    if (doubtful && worker->ipc->program_size) {
        if (!crash_recurs_alone(worker, event, &finding)) {
            tell_shortage(campaign, listener);
            return;
        }
        event = EVENT_DIED;
    } else if (!is_another_hit(campaign, worker, event, &finding) &&
               !crash_analyze(worker, event, &finding, &error)) {
        campaign_lose_worker(campaign, &error, listener);
        return;
    }
    if (campaign->options->soak.workloads)
        finding_add_soak_place(&finding, worker->ipc->soak.place);
    const Entry *entry = campaign_file(campaign, &finding, worker, listener);
    if (event == EVENT_FINDING)
        worker_resume(worker, entry && entry->bug);
}
