/* fencepost fuzz */
#include "base/clock.h"
#include "base/random.h"
#include "cli/options.h"
#include "cli/progress.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SAVE_SECONDS 10.0

static volatile sig_atomic_t interrupted;

static void interrupt(int number __attribute__((unused))) {
    interrupted = 1;
}

/* A second signal of the same kind ends the process at once. */
static void stop_on_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        /* nohup asks for SIGHUP to be ignored. */
        if (numbers[i] != SIGHUP || before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

static Status run_campaign(Campaign *campaign) {
    Problem problem;
    stop_on_signals();
    Progress progress = progress_start(campaign);
    CampaignListener listener = progress_listener(&progress);
    double next_save = 0;
    campaign_start(campaign);
    while (campaign_step(campaign, &listener)) {
        if (interrupted || ferror(stdout))
            campaign_stop(campaign);
        progress_update(&progress);
        if (clock_now() < next_save)
            continue;
        next_save = clock_now() + SAVE_SECONDS;
        if (!campaign_save(campaign, &problem))
            campaign_break_off(campaign, &problem);
    }
    bool saved = campaign_save(campaign, &problem);
    progress_finish(&progress);
    if (!saved || campaign->broken)
        return complain(STATUS_OWN_FAILURE, "stopped: %s",
                        saved ? campaign->problem.message : problem.message);
    if (campaign->own_failures)
        complain(STATUS_OWN_FAILURE, "%zu workers were lost with no driver to blame: see above",
                 campaign->own_failures);
    if (ledger_count_new(&campaign->ledger))
        return STATUS_FINDING;
    if (campaign->own_failures)
        return STATUS_OWN_FAILURE;
    return campaign_totals(campaign).programs
               ? STATUS_CLEAN
               : complain(STATUS_CANNOT_RUN, "it was stopped before any program ran");
}

static Status refuse_to_run(Campaign *campaign) {
    const Survey *survey = campaign->survey;
    Problem problem;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (*survey->reasons[bridge].message)
            complain(STATUS_CANNOT_RUN, "%s cannot run: %s", bridges[bridge].name,
                     survey->reasons[bridge].message);
    if (!campaign_save(campaign, &problem))
        return complain(STATUS_OWN_FAILURE, "%s", problem.message);
    return survey->description.capabilities.bridges ? STATUS_BAD_INPUT : STATUS_CANNOT_RUN;
}

static Status fuzz_on(const Options *options, const Survey *survey, const KnownList *known, const Bearing *bearing) {
    const Capabilities *capabilities = &survey->description.capabilities;
    uint32_t lanes = campaign_usual_lanes(capabilities);
    uint64_t new_seed = random_mix((uint64_t)(clock_now() * 1e9), (uint64_t)getpid()) % 1000000000;
    CampaignOptions how = {
        .out = options->out,
        .bridges = options->bridges ? options->bridges : ALL_BRIDGES,
        .seconds = options->seconds,
        .runs = options->runs,
        .seed = options->given & FLAG(SEED) ? options->seed : new_seed,
        .jobs = (uint32_t)options->jobs,
        .lanes = options->lanes ? (uint32_t)options->lanes : lanes,
        .timeout = options->timeout,
        .blind = options->given & FLAG(BLIND),
        .until_finding = options->given & FLAG(UNTIL_FINDING),
        .bearing = bearing,
    };
    Campaign campaign;
    Problem problem;
    Status status = STATUS_BAD_INPUT;
    if (!campaign_init(&campaign, &how, survey, known, &problem))
        complain(status, "--out: %s", problem.message);
    else if (!capabilities->bridges || options->bridges & ~capabilities->bridges)
        status = refuse_to_run(&campaign);
    else if (!bearing_check(bearing, capabilities, &problem))
        complain(status, "%s", problem.message);
    else if (!load_start(options->load, &survey->selection, options->timeout, &problem))
        status = complain(STATUS_CANNOT_RUN, "--load: %s", problem.message);
    else
        status = run_campaign(&campaign);
    load_stop();
    campaign_free(&campaign);
    return status;
}

static Status fuzz(const Options *options) {
    KnownList known = {0};
    Problem problem;
    Status status = STATUS_BAD_INPUT;
    Bearing *bearing = bearing_read(options->focus, options->exclude, options->from);
    if (bearing && known_load(options->known, &known)) {
        Survey *survey =
            survey_take(&options->wishes, options->bridges ? options->bridges : ALL_BRIDGES,
                        load_apis(options->load), &problem);
        status =
            survey ? fuzz_on(options, survey, &known, bearing) : complain(status, "%s", problem.message);
        free(survey);
    }
    known_free(&known);
    free(bearing);
    return status;
}

const Command fuzz_command = {
    "fuzz",
    "Generate programs, run them on the drivers, and save those that fail.",
    FLAG(TIME) | FLAG(RUNS) | FLAG(BRIDGE) | FLAG(SEED) | FLAG(JOBS) | FLAG(LANES) | FLAG(KNOWN) |
        FLAG(OUT) | FLAG(UNTIL_FINDING) | FLAG(BLIND) | FLAG(LOAD) | FLAG(TIMEOUT) | FLAG(FOCUS) |
        FLAG(EXCLUDE) | FLAG(FROM) | FLAG(MINIMIZE) | FLAG(MEMORY_LIMIT) | DEVICE_FLAGS,
    0,
    0,
    fuzz};
