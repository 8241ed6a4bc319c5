#include "stress/selftest/run_fault.h"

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
    Hunt *hunt;
    const HuntOptions *options;
    Campaign campaign;
} Hunter;

static const Exchange *exchange_of(const Hunter *hunter) {
    return hunter->campaign.workers->exchange;
}

static double seconds_spent(const Hunter *hunter) {
    double start = exchange_of(hunter)->planted.start;
    return start > 0 ? clock_now() - start : 0;
}

static bool is_out_of_time(const Hunter *hunter) {
    bool brief = exchange_of(hunter)->planted.directed == DIRECTED_NO_EFFECT;
    double limit = hunter->options->seconds / (brief ? BRIEF_ONE_IN : 1);
    return limit > 0 && seconds_spent(hunter) > limit;
}

static void note_effort(Hunter *hunter) {
    const Exchange *exchange = exchange_of(hunter);
    hunter->hunt->seconds = seconds_spent(hunter);
    hunter->hunt->runs = exchange->tally.programs;
    hunter->hunt->fired = exchange->planted.strikes.fired;
}

/* When the list is full, a new finding takes the last place, so that none goes untold. Returns its
 * place if this is its first hit and it has one. */
static Bycatch *add_bycatch(Hunt *hunt, const Finding *finding, const KnownBug *known, Fit fit) {
    Bycatch new = {.fit = fit, .hits = 1};
    snprintf(new.signature, sizeof new.signature, "%s", finding->signature);
    snprintf(new.known, sizeof new.known, "%s", known ? known->name : "");
    for (Bycatch *old = hunt->bycatch; old < hunt->bycatch + hunt->bycatch_count; old++) {
        if (strcmp(old->known, new.known) == 0 &&
            (known || (old->fit == fit && strcmp(old->signature, new.signature) == 0))) {
            old->hits++;
            return NULL;
        }
    }
    if (hunt->bycatch_count < MAX_BYCATCH)
        hunt->bycatch_count++;
    else if (known || fit != FIT_UNRELATED)
        return NULL;
    hunt->bycatch[hunt->bycatch_count - 1] = new;
    return &hunt->bycatch[hunt->bycatch_count - 1];
}

static void save_program(Hunter *hunter, const Finding *finding, Bycatch *bycatch) {
    const Hunt *hunt = hunter->hunt;
    Program program;
    Problem problem;
    Text text = {0};
    if (!exchange_get_program(exchange_of(hunter), finding->lane, &program))
        return;
    finding_annotate(finding, &hunter->campaign.survey->description, &program);
    print_numbered_program(&program, &text);
    text_format(&text, "# facts: %s\n", finding->facts + strspn(finding->facts, " "));
    snprintf(bycatch->file, sizeof bycatch->file, "%s-%08x.fp",
             hunt->fault ? hunt->fault->name : "control",
             (unsigned)XXH32(text.bytes, text.size, 0));
    char *path = string_format("%s/%s", hunter->options->out, bycatch->file);
    if (!file_write(path, text_string(&text), &problem))
        campaign_break_off(&hunter->campaign, &problem);
    free(path);
    text_free(&text);
    program_free(&program);
}

static Fit fit_of(const Hunter *hunter, const Finding *finding) {
    const Exchange *exchange = exchange_of(hunter);
    Program program;
    if (!hunter->hunt->fault || !exchange_get_program(exchange, finding->lane, &program))
        return FIT_UNRELATED;
    Fit fit = fit_judge(hunter->hunt->fault, &exchange->planted.strikes, finding, &program);
    program_free(&program);
    return fit;
}

static bool take_finding(void *context, const Finding *finding) {
    Hunter *hunter = context;
    Hunt *hunt = hunter->hunt;
    const KnownBug *known =
        known_match(hunter->options->known, finding, &hunter->campaign.survey->description);
    if (hunt->status == HUNT_CAUGHT)
        return known;
    Fit fit = fit_of(hunter, finding);
    /* Before the search begins, the failure is the directed program's. */
    if (known || !fit_catches(fit) || seconds_spent(hunter) == 0) {
        Bycatch *first = add_bycatch(hunt, finding, known, fit);
        if (first && !known && hunter->options->out)
            save_program(hunter, finding, first);
    } else if (!is_out_of_time(hunter)) {
        hunt->status = HUNT_CAUGHT;
        hunt->fit = fit;
        snprintf(hunt->signature, sizeof hunt->signature, "%s", finding->signature);
        note_effort(hunter);
        campaign_stop(&hunter->campaign);
    }
    return known;
}

static void conclude(Hunter *hunter) {
    Hunt *hunt = hunter->hunt;
    hunt->directed = exchange_of(hunter)->planted.directed;
    hunt->problem = hunter->campaign.problem;
    if (hunt->status == HUNT_CAUGHT)
        return;
    note_effort(hunter);
    if (interrupt_came())
        refuse(&hunt->problem, 0, "the process of a hunt was interrupted");
    hunt->status = hunter->campaign.broken || interrupt_came() ? HUNT_BROKEN
                   : hunt->directed == DIRECTED_NO_EFFECT      ? HUNT_UNOBSERVABLE
                                                               : HUNT_MISSED;
}

void hunt_run(Hunt *hunt, const HuntOptions *options) {
    const Fault *fault = hunt->fault;
    Survey *survey = survey_narrow(options->survey, hunt->bridges);
    /* Each fault has programs of its own, whichever others are chosen. A control has those of
     * `fencepost fuzz` with the same seed. */
    CampaignOptions how = {
        .bridges = hunt->bridges,
        .runs = options->runs,
        .seed = fault ? XXH64(fault->name, strlen(fault->name), options->seed) : options->seed,
        .jobs = 1,
        .lanes = options->lanes ? options->lanes
                                : campaign_usual_lanes(&survey->description.capabilities),
        .timeout = options->timeout,
        .planting = {true, fault ? (uint32_t)(fault - faults) : NO_FAULT, options->technique},
    };
    Hunter hunter = {hunt, options};
    CampaignListener listener = {.context = &hunter, .take = take_finding};
    hunt->status = HUNT_MISSED;
    campaign_init(&hunter.campaign, &how, survey, options->known, NULL);
    campaign_start(&hunter.campaign);
    while (campaign_step(&hunter.campaign, &listener))
        if (exchange_of(&hunter)->planted.exhausted ||
            (is_out_of_time(&hunter) && exchange_of(&hunter)->tally.programs))
            campaign_stop(&hunter.campaign);
    conclude(&hunter);
    campaign_free(&hunter.campaign);
    free(survey);
}

bool hunt_found_new(const Hunt *hunt) {
    for (size_t i = 0; i < hunt->bycatch_count; i++)
        if (!*hunt->bycatch[i].known && hunt->bycatch[i].fit == FIT_UNRELATED)
            return true;
    return false;
}
