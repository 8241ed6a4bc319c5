#include "stress/selftest/fault_run.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "program/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    FaultRun *fault_run;
    const FaultRunOptions *options;
    Campaign campaign;
} Search;

static const SharedState *shared_of(const Search *search) {
    return search->campaign.workers->ipc;
}

static double seconds_spent(const Search *search) {
    double start = shared_of(search)->planted.start;
    return start > 0 ? clock_now() - start : 0;
}

static bool is_out_of_time(const Search *search) {
    bool brief = shared_of(search)->planted.directed == DIRECTED_NO_EFFECT;
    double limit = search->options->seconds / (brief ? BRIEF_ONE_IN : 1);
    return limit > 0 && seconds_spent(search) > limit;
}

static void note_effort(Search *search) {
    const SharedState *ipc = shared_of(search);
    search->fault_run->seconds = seconds_spent(search);
    search->fault_run->runs = ipc->counters.programs;
    search->fault_run->fired = ipc->planted.injections->fired;
}

/* When the list is full, a new finding takes the last place, so that none goes untold. Returns its
 * place if this is its first hit and it has one. */
static OtherFinding *add_other_findings(FaultRun *fault_run, const Finding *finding,
                                        const KnownBug *known, Match match) {
    OtherFinding new = {.match = match, .hits = 1};
    snprintf(new.signature, sizeof new.signature, "%s", finding->signature);
    snprintf(new.known, sizeof new.known, "%s", known ? known->name : "");
    for (OtherFinding *old = fault_run->other_findings;
         old < fault_run->other_findings + fault_run->other_findings_count; old++) {
        if (strcmp(old->known, new.known) == 0 &&
            (known || (old->match == match && strcmp(old->signature, new.signature) == 0))) {
            old->hits++;
            return NULL;
        }
    }
    if (fault_run->other_findings_count < MAX_OTHER_FINDINGS)
        fault_run->other_findings_count++;
    else if (known || match != MATCH_UNRELATED)
        return NULL;
    fault_run->other_findings[fault_run->other_findings_count - 1] = new;
    return &fault_run->other_findings[fault_run->other_findings_count - 1];
}

static void save_program(Search *search, const Finding *finding, OtherFinding *other_findings) {
    const FaultRun *fault_run = search->fault_run;
    Program program;
    Error error;
    Text text = {0};
    if (!shared_get_program(shared_of(search), &program))
        return;
    finding_annotate(finding, &search->campaign.discovery->description, &program);
    print_numbered_program(&program, &text);
    snprintf(other_findings->file, sizeof other_findings->file, "%s-%08x.fp",
             fault_run->fault ? fault_run->fault->name : "control",
             (unsigned)XXH32(text.bytes, text.size, 0));
    char *path = string_format("%s/%s", search->options->out, other_findings->file);
    if (!file_write(path, text_string(&text), &error))
        campaign_break_off(&search->campaign, &error);
    free(path);
    text_free(&text);
    program_free(&program);
}

static Match match_of(const Search *search, const Finding *finding) {
    const SharedState *ipc = shared_of(search);
    Program program;
    if (!search->fault_run->fault || !shared_get_program(ipc, &program))
        return MATCH_UNRELATED;
    Match match = match_judge(search->fault_run->fault, ipc->planted.injections, finding, &program);
    program_free(&program);
    return match;
}

static void take_finding(void *context, const Finding *finding) {
    Search *search = context;
    FaultRun *fault_run = search->fault_run;
    const KnownBug *known = known_of(search->options->known, finding);
    if (fault_run->status == FAULT_RUN_CAUGHT)
        return;
    Match match = match_of(search, finding);
    /* Before the search begins, the failure is the directed program's. */
    if (known || !match_catches(match) || seconds_spent(search) == 0) {
        OtherFinding *first = add_other_findings(fault_run, finding, known, match);
        if (first && !known && search->options->out)
            save_program(search, finding, first);
    } else if (!is_out_of_time(search)) {
        fault_run->status = FAULT_RUN_CAUGHT;
        fault_run->match = match;
        snprintf(fault_run->signature, sizeof fault_run->signature, "%s", finding->signature);
        note_effort(search);
        campaign_stop(&search->campaign);
    }
}

static void conclude(Search *search) {
    FaultRun *fault_run = search->fault_run;
    fault_run->directed = shared_of(search)->planted.directed;
    fault_run->error = search->campaign.error;
    if (fault_run->status == FAULT_RUN_CAUGHT)
        return;
    note_effort(search);
    if (interrupt_came())
        error_set(&fault_run->error, 0, "the process of a search was interrupted");
    fault_run->status = search->campaign.broken || interrupt_came() ? FAULT_RUN_BROKEN
                        : fault_run->directed == DIRECTED_NO_EFFECT ? FAULT_RUN_UNOBSERVABLE
                                                                    : FAULT_RUN_MISSED;
}

CampaignOptions fault_run_campaign_options(const FaultRunOptions *options,
                                           const Discovery *discovery, const char *name) {
    const Capabilities *capabilities = &discovery->description.capabilities;
    return (CampaignOptions){
        .bridges = capabilities->bridges,
        .seed = name ? XXH64(name, strlen(name), options->seed) : options->seed,
        .jobs = 1,
        .lanes = options->lanes ? options->lanes : USUAL_LANES,
        .timeout = options->timeout,
        .planting = {.wanted = true, .technique = options->technique},
    };
}

void fault_run_run(FaultRun *fault_run, const FaultRunOptions *options) {
    const Fault *fault = fault_run->fault;
    Discovery *discovery = discovery_narrow(options->discovery, fault_run->bridges);
    CampaignOptions how =
        fault_run_campaign_options(options, discovery, fault ? fault->name : NULL);
    how.runs = options->runs;
    how.planting.tries_directed = fault;
    if (fault)
        fault_plant(fault, &discovery->selection);
    Search search = {fault_run, options};
    CampaignListener listener = {.context = &search, .take = take_finding};
    fault_run->status = FAULT_RUN_MISSED;
    campaign_init(&search.campaign, &how, discovery, options->known, NULL);
    campaign_start(&search.campaign);
    while (campaign_step(&search.campaign, &listener))
        if (shared_of(&search)->planted.exhausted ||
            (is_out_of_time(&search) && shared_of(&search)->counters.programs))
            campaign_stop(&search.campaign);
    conclude(&search);
    campaign_free(&search.campaign);
    free(discovery);
}

bool fault_run_found_new(const FaultRun *fault_run) {
    for (size_t i = 0; i < fault_run->other_findings_count; i++)
        if (!*fault_run->other_findings[i].known &&
            fault_run->other_findings[i].match == MATCH_UNRELATED)
            return true;
    return false;
}
