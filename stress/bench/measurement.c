#include "stress/bench/measurement.h"

#include "base/dir.h"
#include "base/interrupt.h"

#include <stdlib.h>
#include <unistd.h>

static bool conclude(BenchSession *session, Status status, const Pace *pace) {
    session->status = MAX(session->status, status);
    session->has_failed = status;
    session->is_cut_short |= !status && pace->rate == 0;
    return !status && (pace->rate > 0 || error_set(&session->error, 0, "it was stopped"));
}

static void run_campaign(Campaign *campaign, double seconds, Pace *pace) {
    CampaignListener listener = {0};
    campaign_start(campaign);
    Counters *counters = &campaign->workers->ipc->counters;
    Sampler sampler = {campaign->workers, &counters->handoffs, seconds};
    sampler_start(&sampler);
    while (campaign_step(campaign, &listener)) {
        campaign_save_in_time(campaign);
        if (sampler.is_done)
            campaign_end(campaign, ENDING_TIME);
    }
    *pace = sampler_finish(&sampler);
    campaign_save(campaign, NULL);
}

bool measure_campaign(BenchSession *session, Measurement measurement, Pace *pace) {
    static unsigned count;
    Discovery *discovery = discovery_narrow(session->discovery, measurement.bridges);
    char *name = string_format("bench-%d-%u", getpid(), count++);
    char *out = string_format("%s/%s", session->out, name);
    FilterOptions *filter_options =
        measurement.workloads ? filter_options_read(NULL, SOAK_EXCLUDED, NULL) : NULL;
    CampaignOptions how = {
        .out = out,
        .bridges = measurement.bridges,
        .seed = session->seed,
        .jobs = 1,
        .lanes = measurement.lanes ? measurement.lanes : USUAL_LANES,
        .timeout = session->timeout,
        .filter_options = filter_options,
        .counts_own_time =
            discovery->description.drivers[API_GL].device.software && !measurement.workloads,
        .soak = {measurement.workloads, measurement.bridges, session->seed,
                 .pressure = (uint64_t)USUAL_PRESSURE_MEBIBYTES << 20},
    };
    Campaign campaign;
    bool ran = campaign_init(&campaign, &how, discovery, session->known, &session->error) &&
               campaign_open(&campaign, &session->error);
    if (ran)
        run_campaign(&campaign, session->seconds, pace);
    bool has_found = findings_db_count_new(&campaign.findings_db);
    if (has_found)
        ran = error_set(&session->error, 0, "there was a new finding, which is in %.200s", out);
    else if (campaign.broken)
        ran = error_set(&session->error, 0, "%s", campaign.error.message);
    campaign_free(&campaign);
    if (!has_found)
        dir_remove(session->out, name);
    free(filter_options);
    free(out);
    free(name);
    free(discovery);
    return conclude(session,
                    has_found ? STATUS_FINDING
                    : ran     ? STATUS_CLEAN
                              : STATUS_OWN_FAILURE,
                    pace);
}

static bool run_worker(BenchSession *session, BridgeSet shared, PlainLoop loop,
                       const Program *program, Pace *pace) {
    Discovery *discovery = discovery_narrow(session->discovery, shared);
    Worker worker;
    worker_init(&worker,
                &(Request){TASK_BENCH, discovery->selection,
                           capabilities_apis(&discovery->description.capabilities, shared), shared},
                session->timeout);
    SharedState *ipc = worker.ipc;
    ipc->bench.plain = loop;
    if (program)
        shared_put_program(ipc, program);
    worker_start(&worker);
    Sampler sampler = {&worker, program ? &ipc->counters.programs : &ipc->counters.handoffs,
                       session->seconds};
    sampler_start(&sampler);
    Event event = EVENT_NONE;
    for (; (event = worker_look(&worker)) == EVENT_NONE; workers_sleep(&worker, 1))
        ipc->stop = sampler.is_done || interrupt_came();
    *pace = sampler_finish(&sampler);
    bool ran = event == EVENT_FINISHED && !ipc->refused;
    if (!ran)
        error_set(&session->error, 0, "%s",
                  event == EVENT_FINISHED  ? ipc->error.message
                  : event == EVENT_FINDING ? ipc->finding.symptom
                                           : "the driver crashed or hung");
    worker_free(&worker);
    free(discovery);
    return conclude(session, ran ? STATUS_CLEAN : STATUS_FINDING, pace);
}

bool measure_plain_loop(BenchSession *session, PlainLoop loop, Pace *pace) {
    return run_worker(session, 1U << loop.bridge, loop, NULL, pace);
}

bool measure_program(BenchSession *session, const Program *program, Pace *pace) {
    return run_worker(session, program_bridges(program), (PlainLoop){0}, program, pace);
}
