/* What a campaign does besides fuzzing: it learns its findings, and replays the known bugs. Its
 * workers go on meanwhile. */
#include "campaign/learning.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "runner/supervisor/gpu_fault.h"

#include <math.h>
#include <stdlib.h>

/* Of a soak's time, for learning, which disturbs its measurements; and of any campaign's, for
 * replays that are not urgent. */
#define SOAK_LEARNING_SHARE 0.25
#define CHECKING_SHARE 0.05
/* What a short campaign may spend on each, where that is more than the share. */
#define FIRST_LEARNING_SECONDS 15.0
#define FIRST_CHECKING_SECONDS 2.0
/* After a campaign that ends for another reason than its time. */
#define LAST_LEARNING_SECONDS 60.0
/* Past --time, for findings that have only just come: at most this share of it, and this long. */
#define OVERTIME_SHARE 0.1
#define OVERTIME_SECONDS 10.0
/* Less would not even start the drivers. */
#define LEAST_SECONDS 1.0
/* Replays that are not urgent wait until they have this much, and until the first rush is over. */
#define WORTHWHILE_SECONDS 10.0
#define CHECKING_DELAY_SECONDS 30.0
/* For all urgent replays together, each time. A race can take seconds to rule out. */
#define URGENT_SECONDS 30.0
/* Between two looks at the campaign's workers during an experiment. */
#define TENDING_SECONDS 0.01

static bool is_called_off(const Campaign *campaign) {
    return campaign->broken || campaign->ending == ENDING_INTERRUPTED ||
           campaign->ending == ENDING_GPU_FAULT || interrupt_came() || gpu_fault_is_held() ||
           workers_unkillable();
}

static double elapsed(const Campaign *campaign) {
    return clock_now() - campaign->start;
}

/* Until the campaign must have ended. */
static double time_left(const Campaign *campaign) {
    double limit = campaign->options->seconds;
    double begun = campaign->ready > 0 ? campaign->ready : campaign->start;
    return limit > 0 ? begun + limit + MIN(OVERTIME_SHARE * limit, OVERTIME_SECONDS) - clock_now()
                     : INFINITY;
}

bool experiments_must_end(void *context) {
    Experiments *experiments = context;
    Campaign *campaign = experiments->campaign;
    if (clock_now() >= experiments->next_look && !gpu_fault_is_held()) {
        if (experiments->is_background) {
            campaign_tend(campaign, experiments->listener);
            campaign_save_in_time(campaign);
            experiments->listener->tick(experiments->listener->context);
        }
        experiments->next_look = clock_now() + TENDING_SECONDS;
    }
    if (experiments->is_background)
        return is_called_off(campaign) || time_left(campaign) < -LEAST_SECONDS;
    /* A failure that is not recognized counts as new, so an interruption waits for that. */
    return interrupt_age() > INTERRUPT_GRACE_SECONDS || workers_unkillable();
}

static bool run_job(void *context, const Job *job, ReplayResult *result) {
    Experiments *experiments = context;
    Error error;
    if (session_run(&experiments->session, job, result, &error))
        return !session_is_over(&experiments->session);
    char *message = string_format("an experiment could not be made: %s", error.message);
    if (experiments->listener->warn)
        campaign_warn(experiments->campaign, experiments->listener, message);
    free(message);
    return false;
}

void experiments_open(Experiments *experiments, Campaign *campaign,
                      const CampaignListener *listener) {
    *experiments = (Experiments){campaign,
                                 listener,
                                 {&campaign->discovery->selection, campaign->options->timeout,
                                  .interrupted = experiments_must_end, .context = experiments}};
}

JobRunner experiments_runner(Experiments *experiments) {
    return (JobRunner){run_job, experiments};
}

/* For the next finding, or 0. */
static double time_to_learn(const Campaign *campaign) {
    const CampaignOptions *options = campaign->options;
    const Learning *learning = &campaign->learning;
    double first = options->minimize_is_chosen ? options->minimize_seconds : FIRST_LEARNING_SECONDS;
    double left = time_left(campaign);
    if (options->soak.workloads)
        left = MIN(left, MAX(SOAK_LEARNING_SHARE * elapsed(campaign), first) - learning->seconds);
    else if (campaign->stopped > 0)
        left = MIN(left, MAX(first, LAST_LEARNING_SECONDS) - (clock_now() - campaign->stopped));
    return left >= MIN(LEAST_SECONDS, options->minimize_seconds)
               ? MIN(left, options->minimize_seconds)
               : 0;
}

/* For the replays that are not urgent, or 0. */
static double time_to_check(const Campaign *campaign) {
    double limit = campaign->options->seconds;
    double spent = campaign->learning.checking_seconds;
    double length = limit > 0 ? limit : elapsed(campaign);
    /* Or a few --runs would take several times as long as their programs. */
    double left = MAX(CHECKING_SHARE * length, MIN(FIRST_CHECKING_SECONDS, length / 4)) - spent;
    if (limit > 0)
        left = MIN(left, limit - elapsed(campaign));
    bool has_waited =
        campaign->stopped > 0 ||
        elapsed(campaign) >= MIN(CHECKING_DELAY_SECONDS, limit > 0 ? limit / 2 : INFINITY);
    return has_waited && left >= (spent > 0 ? MAX(WORTHWHILE_SECONDS, spent) : LEAST_SECONDS) ? left
                                                                                              : 0;
}

/* A guess serves meanwhile, and a GPU takes the time for its experiments from the fuzzing. */
static bool has_time_for_guess(const Campaign *campaign) {
    return campaign->options->minimize_is_chosen ||
           campaign->discovery->description.drivers[API_GL].device.software ||
           campaign->learning.seconds + FIRST_LEARNING_SECONDS <=
               CHECKING_SHARE * elapsed(campaign);
}

typedef enum { JOB_NONE, JOB_URGENT_CHECKS, JOB_LEARN, JOB_CHECKS, JOB_GUESS } JobKind;

static JobKind choose_job(const Campaign *campaign, double *seconds, CheckPlace *guess) {
    const Learning *learning = &campaign->learning;
    bool is_soak = campaign->options->soak.workloads;
    if (is_called_off(campaign) || campaign->outage.tries || !campaign_count_programs(campaign))
        return JOB_NONE;
    *seconds = MIN(URGENT_SECONDS, time_left(campaign));
    if (!learning->has_checked_urgent && *seconds >= LEAST_SECONDS &&
        checks_find_open(campaign, true, &(CheckPlace){0}))
        return JOB_URGENT_CHECKS;
    *seconds = campaign->ending == ENDING_FINDING ? 0 : time_to_learn(campaign);
    if (*seconds > 0 && learning_count_waiting(campaign))
        return JOB_LEARN;
    if (is_soak || campaign->ending == ENDING_FINDING)
        return JOB_NONE;
    if (*seconds > 0 && campaign->stopped == 0 && has_time_for_guess(campaign) &&
        learning_find_guess(campaign, guess))
        return JOB_GUESS;
    *seconds = time_to_check(campaign);
    return *seconds > 0 && checks_find_open(campaign, false, &(CheckPlace){0}) ? JOB_CHECKS
                                                                               : JOB_NONE;
}

bool campaign_do_background_job(Campaign *campaign, const CampaignListener *listener) {
    Learning *learning = &campaign->learning;
    Experiments *experiments = &learning->background;
    double seconds = 0;
    double start = clock_now();
    CheckPlace guess = {0};
    JobKind kind = choose_job(campaign, &seconds, &guess);
    if (!kind) {
        session_end(&experiments->session);
        return false;
    }
    if (!experiments->campaign)
        experiments_open(experiments, campaign, listener);
    experiments->is_background = experiments->session.keeps_reserve = true;
    learning->doing = kind == JOB_LEARN || kind == JOB_GUESS ? "learning" : "replaying known bugs";
    bool is_done = true;
    if (kind == JOB_LEARN)
        is_done = learning_take_one(experiments, seconds);
    else if (kind == JOB_GUESS)
        learning_replace_guess(experiments, guess, MIN(seconds, FIRST_LEARNING_SECONDS));
    else
        checks_run(experiments, kind == JOB_URGENT_CHECKS, seconds);
    learning->has_checked_urgent |= kind == JOB_URGENT_CHECKS;
    if (kind == JOB_URGENT_CHECKS || kind == JOB_CHECKS) {
        /* An entry that is gone no longer answers for the findings that it covered. */
        size_t count = campaign->known->count;
        learnt_recall(campaign);
        learning->has_checked_urgent &= campaign->known->count == count;
    }
    learning->doing = NULL;
    if (kind != JOB_URGENT_CHECKS)
        *(kind == JOB_CHECKS ? &learning->checking_seconds : &learning->seconds) +=
            clock_now() - start;
    /* Another campaign is learning in this folder. */
    if (!is_done && campaign->stopped > 0)
        clock_sleep(LEAST_SECONDS / 10);
    campaign_take_gpu_faults(campaign, listener);
    return true;
}
