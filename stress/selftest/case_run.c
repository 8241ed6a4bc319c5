#include "stress/selftest/case_run.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "campaign/learning.h"
#include "finding/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For one finding. A planted fault takes a second or two, and the driver's own may take all. */
#define MINIMIZE_SECONDS 20.0

enum {
    /* Programs with no new finding, in which a fault that has been found could be found again. */
    QUIET_RUNS = 200,
    /* A driver that no list has may keep a campaign learning its own bugs for a long time. */
    MOST_LESSONS = 20,
    /* Even a lost wait shows nearly every time, behind a stall. */
    SHOWING_RUNS = 10,
    /* A failure is filed, learnt, and filed again to see where it now goes. */
    FILINGS = 3,
};

/* A case in progress. A hidden fault's has two campaigns, one after the other. */
typedef struct {
    CaseRun *case_run;
    const FaultRunOptions *options;
    Discovery *discovery;
    Campaign campaign;
    Session session;            /* for the runs that tell which fault a program shows */
    LIST(size_t) variants_seen; /* by known bug */
    unsigned fuzzed, shown;     /* a bit for each fault */
} Trial;

static void ignore_tick(void *context __attribute__((unused))) {
}

static void ignore_minimized(void *context __attribute__((unused)),
                             const Entry *entry __attribute__((unused)),
                             size_t before __attribute__((unused)),
                             size_t steps __attribute__((unused)),
                             Rate rate __attribute__((unused))) {
}

static const CampaignListener listener = {.minimized = ignore_minimized, .tick = ignore_tick};

/* The bit of the fault that the program's failure points to. 0 if it passes, or if that is no fault
 * or more than one. The session's worker is left with the failure. */
static unsigned blame(Trial *trial, const Program *program, Finding *finding) {
    ReplayResult result = {0};
    Error error;
    unsigned blamed = 0;
    if (!session_run(&trial->session, &(Job){program, .runs = SHOWING_RUNS, 1}, &result, &error))
        campaign_break_off(&trial->campaign, &error);
    for (size_t i = 0; result.failures && i < trial->discovery->selection.planted_count; i++) {
        const InjectionLog *log = &trial->session.worker.ipc->planted.injections[i];
        *finding = result.kinds[0].finding;
        if (match_catches(
                match_judge(case_fault(trial->case_run->which, i), log, finding, program)))
            blamed |= 1U << i;
    }
    replay_result_free(&result);
    return __builtin_popcount(blamed) == 1 ? blamed : 0;
}

static void print_triggers(const KnownBug *bug, Text *text) {
    for (const Variant *variant = bug->variants.items;
         variant < bug->variants.items + bug->variants.count; variant++) {
        for (size_t i = 0; i < variant->triggers.count; i++) {
            text_add(text, text->size ? "; " : "");
            trigger_print(&variant->triggers.items[i], text);
        }
    }
}

/* `bug` is NULL for a finding that has no trigger. A list that is full already shows a split. */
static void note_filing(Trial *trial, unsigned fault, const char *name, const KnownBug *bug) {
    CaseRun *case_run = trial->case_run;
    bool is_known = bug && !bug->folder;
    size_t i = 0;
    while (i < case_run->finding_count && strcmp(case_run->findings[i].name, name) != 0)
        i++;
    if (!fault || i == MAX_CASE_FINDINGS)
        return;
    CaseFinding *finding = &case_run->findings[i];
    Text text = {0};
    case_run->finding_count = MAX(case_run->finding_count, i + 1);
    snprintf(finding->name, sizeof finding->name, "%s", name);
    finding->is_known = is_known;
    finding->faults |= fault;
    if (bug)
        print_triggers(bug, &text);
    string_copy_plain(finding->triggers, sizeof finding->triggers, text_string(&text));
    text_free(&text);
}

/* Notes the fault of each variant that has been learnt since the last call, and returns them all.
 */
static unsigned note_variants(Trial *trial) {
    const KnownList *known = trial->options->known;
    unsigned all = 0;
    Finding finding;
    for (size_t i = 0; i < known->count; i++) {
        const KnownBug *bug = known->items[i];
        if (i == trial->variants_seen.count)
            LIST_ADD(trial->variants_seen, 0);
        for (size_t *seen = &trial->variants_seen.items[i]; *seen < bug->variants.count; ++*seen) {
            unsigned fault = blame(trial, &bug->variants.items[*seen].program, &finding);
            note_filing(trial, fault, bug->name, bug);
            all |= fault;
        }
    }
    return all;
}

/* The same for the findings that learning has left with no trigger. */
static unsigned note_unconfirmed(Trial *trial) {
    const FindingsDb *findings_db = &trial->campaign.findings_db;
    unsigned all = 0;
    for (const Entry *entry = findings_db->entries;
         entry < findings_db->entries + findings_db->count; entry++) {
        if (entry->bug || !entry->hits || !finding_has_own_program(&entry->finding))
            continue;
        char *folder = findings_db_folder(findings_db, entry->id);
        Input input;
        Finding finding;
        unsigned fault = input_load(folder, &input) ? blame(trial, &input.program, &finding) : 0;
        note_filing(trial, fault, entry->id, NULL);
        all |= fault;
        input_free(&input);
        free(folder);
    }
    return all;
}

static bool learn_one(Campaign *campaign) {
    return learning_count_waiting(campaign) && campaign_do_background_job(campaign, &listener);
}

static void learn_all(Campaign *campaign) {
    while (learn_one(campaign))
        continue;
}

static void fuzz(Trial *trial, unsigned wanted) {
    const FaultRunOptions *options = trial->options;
    Campaign *campaign = &trial->campaign;
    uint64_t runs_aside = 0; /* while it was learning */
    uint64_t quiet_since = 0;
    unsigned lessons = 0;
    campaign_start(campaign);
    while (campaign_step(campaign, &listener)) {
        uint64_t runs = campaign_count_programs(campaign);
        double seconds = clock_now() - campaign->ready - campaign->learning.seconds;
        bool is_out_of_time = (options->seconds > 0 && seconds > options->seconds) ||
                              (options->runs && runs - runs_aside >= options->runs);
        bool is_done =
            !(wanted & ~trial->fuzzed) && runs >= quiet_since + (wanted ? QUIET_RUNS : 0);
        if (campaign->stopped == 0 && lessons < MOST_LESSONS && learn_one(campaign)) {
            trial->fuzzed |= note_variants(trial);
            quiet_since = campaign_count_programs(campaign);
            runs_aside += quiet_since - runs;
            lessons++;
        } else if (runs && (is_done || is_out_of_time || lessons == MOST_LESSONS)) {
            campaign_stop(campaign);
        }
    }
    learn_all(campaign);
    trial->fuzzed |= note_variants(trial) | note_unconfirmed(trial);
    trial->case_run->runs += campaign_count_programs(campaign);
}

/* Files the program's failure as a worker's would be. Fuzzing alone would not show a trigger that
 * is too wide, since programs are cured of it. This frees the program. */
static void file_directed(Trial *trial, Program *program) {
    Campaign *campaign = &trial->campaign;
    Finding finding;
    program->has_salt = true;
    for (int filing = 0; filing < FILINGS && !campaign->broken; filing++) {
        unsigned fault = blame(trial, program, &finding);
        const Entry *entry =
            fault ? campaign_file(campaign, &finding, &trial->session.worker, &listener) : NULL;
        trial->shown |= fault;
        if (entry && entry->bug)
            note_filing(trial, fault, entry->bug->name, entry->bug);
        if (!entry || !entry->is_pending)
            break;
        learn_all(campaign);
    }
    program_free(program);
}

static void file_all_directed(Trial *trial) {
    const Case *which = trial->case_run->which;
    const Capabilities *capabilities = &trial->discovery->description.capabilities;
    Program program;
    Error error;
    for (size_t i = 0; i < trial->discovery->selection.planted_count; i++)
        if (fault_directed(case_fault(which, i), capabilities, &program, &error))
            file_directed(trial, &program);
    for (size_t i = 0; i < CASE_PROGRAMS && which->programs[i]; i++)
        if (fault_read_program(which->programs[i], capabilities, &program, &error))
            file_directed(trial, &program);
    note_variants(trial);
    note_unconfirmed(trial);
}

/* A case asks how failures are filed and not how soon they come, so its campaign is aimed at the
 * faults' calls, as with --focus. The caller frees the result. */
static FilterOptions *aim_at_calls(const Case *which) {
    FilterOptions *aim = memory_zeroed(1, sizeof *aim);
    Term *term = &aim->filter.focus.items[aim->filter.focus.count++];
    for (size_t i = 0; case_fault(which, i); i++)
        for (size_t j = 0; j < FAULT_ACTIONS && case_fault(which, i)->actions[j]; j++)
            action_set_add(&term->actions, case_fault(which, i)->actions[j]);
    return aim;
}

/* Fuzzing is to find the faults that are `wanted`. False on our own failure. */
static bool run_campaign(Trial *trial, unsigned wanted) {
    CaseRun *case_run = trial->case_run;
    Campaign *campaign = &trial->campaign;
    FilterOptions *aim = aim_at_calls(case_run->which);
    CampaignOptions how =
        fault_run_campaign_options(trial->options, trial->discovery, case_run->which->name);
    how.out = case_run->folder;
    how.minimize_seconds = MINIMIZE_SECONDS;
    how.filter_options = aim;
    trial->session = (Session){&trial->discovery->selection, how.timeout,
                               .interrupted = interrupt_came_callback};
    bool sound =
        campaign_init(campaign, &how, trial->discovery, trial->options->known, &case_run->error) &&
        campaign_open(campaign, &case_run->error);
    if (sound) {
        fuzz(trial, wanted);
        file_all_directed(trial);
        sound =
            campaign_save(campaign, &case_run->error) &&
            (!campaign->broken || error_set(&case_run->error, 0, "%s", campaign->error.message));
    }
    session_end(&trial->session);
    campaign_free(campaign);
    free(aim);
    return sound && (!interrupt_came() ||
                     error_set(&case_run->error, 0, "the process of a case was interrupted"));
}

static void accept_all(Trial *trial) {
    const KnownList *known = trial->options->known;
    for (size_t i = 0; i < known->count; i++) {
        free(known->items[i]->folder);
        known->items[i]->folder = NULL;
    }
}

void case_run_run(CaseRun *case_run, const FaultRunOptions *options) {
    const Case *which = case_run->which;
    Trial trial = {case_run, options,
                   discovery_narrow(options->discovery, 1U << case_bridge(which))};
    Selection *selection = &trial.discovery->selection;
    double start = clock_now();
    bool sound = true;
    for (size_t i = 0; i < options->known->count; i++)
        LIST_ADD(trial.variants_seen, options->known->items[i]->variants.count);
    fault_plant(case_fault(which, 0), selection);
    if (which->kind == CASE_HIDDEN) {
        sound = run_campaign(&trial, 0);
        accept_all(&trial);
    }
    if (case_fault(which, 1))
        fault_plant(case_fault(which, 1), selection);
    sound = sound && run_campaign(&trial, case_new_faults(which));
    bool all_show = trial.shown == (1U << selection->planted_count) - 1;
    if (all_show)
        case_run->mistakes =
            case_judge(which, case_run->findings, case_run->finding_count, trial.fuzzed);
    case_run->status = !sound               ? CASE_RUN_BROKEN
                       : !all_show          ? CASE_RUN_UNOBSERVABLE
                       : case_run->mistakes ? CASE_RUN_FAILED
                                            : CASE_RUN_PASSED;
    case_run->seconds = clock_now() - start;
    free(trial.variants_seen.items);
    free(trial.discovery);
}
