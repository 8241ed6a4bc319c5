#include "stress/bench/measurement.h"

#include "base/dir.h"
#include "base/interrupt.h"

#include <stdlib.h>
#include <unistd.h>

static bool conclude(Course *course, Status status, const Pace *pace) {
    course->status = MAX(course->status, status);
    course->has_failed = status;
    course->is_cut_short |= !status && pace->rate == 0;
    return !status && (pace->rate > 0 || refuse(&course->problem, 0, "it was stopped"));
}

static void run_campaign(Campaign *campaign, double seconds, Pace *pace) {
    CampaignListener listener = {0};
    campaign_start(campaign);
    Tally *tally = &campaign->workers->exchange->tally;
    Sampler sampler = {campaign->workers,
                       campaign->options->soak.workloads ? &tally->handoffs : &tally->programs,
                       seconds};
    sampler_start(&sampler);
    while (campaign_step(campaign, &listener)) {
        campaign_save_in_time(campaign);
        if (sampler.is_done)
            campaign_end(campaign, ENDING_TIME);
    }
    *pace = sampler_finish(&sampler);
    campaign_save(campaign, NULL);
}

bool lap_of_campaign(Course *course, Lap lap, Pace *pace) {
    static unsigned count;
    Survey *survey = survey_narrow(course->survey, lap.bridges);
    char *name = string_format("bench-%d-%u", getpid(), count++);
    char *out = string_format("%s/%s", course->out, name);
    CampaignOptions how = {
        .out = out,
        .bridges = lap.bridges,
        .seed = course->seed,
        .jobs = 1,
        .lanes = lap.lanes ? lap.lanes : campaign_usual_lanes(&survey->description.capabilities),
        .timeout = course->timeout,
        .counts_own_time = survey->description.drivers[API_GL].device.software && !lap.workloads,
        .soak = {lap.workloads, lap.bridges, course->seed},
    };
    Campaign campaign;
    bool ran = campaign_init(&campaign, &how, survey, course->known, &course->problem) &&
               campaign_open(&campaign, &course->problem);
    if (ran)
        run_campaign(&campaign, course->seconds, pace);
    bool has_found = ledger_count_new(&campaign.ledger);
    if (has_found)
        ran = refuse(&course->problem, 0, "there was a new finding, which is in %.200s", out);
    else if (campaign.broken)
        ran = refuse(&course->problem, 0, "%s", campaign.problem.message);
    campaign_free(&campaign);
    if (!has_found)
        folder_remove(course->out, name);
    free(out);
    free(name);
    free(survey);
    return conclude(course,
                    has_found ? STATUS_FINDING
                    : ran     ? STATUS_CLEAN
                              : STATUS_OWN_FAILURE,
                    pace);
}

static bool run_worker(Course *course, BridgeSet shared, PlainLoop loop, const Program *program,
                       Pace *pace) {
    Survey *survey = survey_narrow(course->survey, shared);
    Worker worker;
    worker_init(&worker,
                &(Request){TASK_BENCH, survey->selection,
                           capabilities_apis(&survey->description.capabilities, shared), shared,
                           .plain = loop},
                course->timeout);
    Exchange *exchange = worker.exchange;
    if (program)
        exchange_add_program(exchange, program);
    worker_start(&worker);
    Sampler sampler = {&worker, program ? &exchange->tally.programs : &exchange->tally.handoffs,
                       course->seconds};
    sampler_start(&sampler);
    Event event = EVENT_NONE;
    for (; (event = worker_look(&worker)) == EVENT_NONE; workers_sleep(&worker, 1))
        exchange->stop = sampler.is_done || interrupt_came();
    *pace = sampler_finish(&sampler);
    bool ran = event == EVENT_FINISHED && !exchange->refused;
    if (!ran)
        refuse(&course->problem, 0, "%s",
               event == EVENT_FINISHED  ? exchange->problem.message
               : event == EVENT_FINDING ? exchange->finding.symptom
                                        : "the driver crashed or hung");
    worker_free(&worker);
    free(survey);
    return conclude(course, ran ? STATUS_CLEAN : STATUS_FINDING, pace);
}

bool lap_of_plain_loop(Course *course, PlainLoop loop, Pace *pace) {
    return run_worker(course, 1U << loop.bridge, loop, NULL, pace);
}

bool lap_of_program(Course *course, const Program *program, Pace *pace) {
    return run_worker(course, program_bridges(program), (PlainLoop){0}, program, pace);
}
