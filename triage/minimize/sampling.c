#include "triage/minimize/sampling.h"

#include "base/clock.h"
#include "base/memory.h"
#include "driver/exec/call_catalog.h"
#include "finding/way.h"
#include "triage/minimize/passes.h"
#include "triage/provoke.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A failure this likely is kept that way, and needs no stall. */
#define RELIABLE 0.9
/* Of the time: for the first measurement, and for all but the last. */
#define FIRST_SHARE 0.15
#define WORKING_SHARE 0.8
/* The first measurement's, after which stalls are tried; a long search's with no time limit; and
 * the last measurement's, once it has seen the failure. */
#define FIRST_SECONDS 3.0
#define SEARCH_SECONDS 60.0
#define LAST_SECONDS 3.0
/* So many runs for each expected failure see one 19 times in 20, and 999 times in 1,000. */
#define LIKELY 3.0
#define CERTAIN 7.0

enum {
    FIRST_HITS = 20,
    FIRST_MISSES = 1000,
    /* If all fail, the rate is over 90% with 95% confidence. */
    LAST_HITS = 40,
    COSTLY_HITS = 3,
    /* With one miss allowed, a candidate that fails half the time passes 1 time in 50. */
    RELIABLE_HITS = 8,
    /* One hit would let the rate slip away, a little with each candidate. */
    FLAKY_HITS = 3,
    MOST_STALLS = 12,
    MOST_ROUNDS = 3, /* of shrinking and then looking for a stall */
    MOST_CONFIRMATIONS = 5,
};

/* Runs until it has one of these. */
typedef struct {
    uint64_t hits, misses;
    double seconds; /* after the first run, or 0 */
} Quota;

typedef struct {
    Rate rate;
    Finding finding; /* if it has a hit */
} Sample;

typedef struct {
    const JobRunner *job_runner;
    const MinimizeOptions *options;
    Minimized *result;
    /* The bug that was asked for, and then as it was first seen. Every failure is compared with
     * this, so that no chain of likenesses can lead to another. */
    Finding bug;
    Finding latest; /* of the program in hand */
    double rate;    /* the same */
    double deadline;
    bool starting; /* the time begins when the first run has ended */
    bool seen;     /* whether there is a `bug` yet */
    bool needs_stall;
    bool ended;      /* by the bench */
    bool last_stage; /* which is not hurried, and takes no short cuts */
    bool fresh_next; /* the next run is to be a worker's first */
    bool fresh_each_sample, fresh_each_run;
    LIST(Program) kept; /* the original, and each that was accepted */
} Reducer;

static void allow(Reducer *reducer, double start, double share) {
    double seconds = reducer->options->seconds;
    reducer->deadline = seconds > 0 ? start + seconds * share : 0;
    reducer->last_stage = share == 1;
}

static bool is_hurried(const Reducer *reducer) {
    return reducer->options->hurried && reducer->options->hurried(reducer->options->context);
}

static bool is_up(const Reducer *reducer) {
    const MinimizeOptions *options = reducer->options;
    return reducer->ended || (reducer->deadline > 0 && clock_now() >= reducer->deadline) ||
           (!reducer->last_stage && is_hurried(reducer)) ||
           (!reducer->seen && options->gives_up_search &&
            options->gives_up_search(options->context));
}

static bool is_the_bug(void *context, const Finding *finding) {
    Reducer *reducer = context;
    if (!*reducer->bug.signature)
        return true;
    /* Where the step at fault is certain, its call must stay too. */
    if (reducer->seen ? finding_same_way(finding, &reducer->bug) &&
                            (!finding->serial || finding->kind == FINDING_LEAK ||
                             finding_has_key_of(finding, &reducer->bug))
                      : finding_may_be(finding, &reducer->bug))
        return true;
    if (!reducer->seen)
        snprintf(reducer->result->other, sizeof reducer->result->other, "%s", finding->signature);
    return false;
}

/* Whether a first sighting can do without the second run that finds a death's step. */
static bool needs_no_locating(const Finding *bug) {
    return *bug->call && !(bug->serial && finding_costs_worker(bug));
}

/* Adds to the runs that `made` has. */
static void run_quota(Reducer *reducer, const Program *program, Quota quota, ReplayResult *made) {
    Program tried = *program;
    Job job = {&tried, .counts = is_the_bug, .context = reducer};
    double deadline = 0;
    /* In sync mode the worker's own death names the step, and no second one has to die for that. */
    if (reducer->seen && !reducer->last_stage && finding_costs_worker(&reducer->bug) &&
        reducer->bug.serial)
        tried.check = CHECK_SYNC;
    job.is_trial = (reducer->seen || needs_no_locating(&reducer->bug)) &&
                   (!reducer->last_stage || is_hurried(reducer));
    if (reducer->seen && !reducer->last_stage)
        job.leak = reducer->latest.growth;
    if (reducer->bug.kind == FINDING_HANG && !reducer->last_stage)
        job.timeout = fmin(KNOWN_HANG_SECONDS, reducer->options->timeout);
    while (made->failures < quota.hits && made->runs - made->failures < quota.misses &&
           !reducer->ended && (!made->runs || !is_up(reducer)) &&
           (deadline == 0 || clock_now() < deadline)) {
        uint64_t before = made->runs;
        job.fresh = reducer->fresh_next || reducer->fresh_each_run;
        job.runs = job.fresh ? 1 : quota.misses - (made->runs - made->failures);
        job.failures = quota.hits - made->failures;
        /* In short pieces, so that it can be hurried. */
        job.seconds = 0.25;
        job.deadline = deadline;
        reducer->fresh_next = false;
        reducer->ended = !reducer->job_runner->run(reducer->job_runner->context, &job, made);
        reducer->result->runs += made->runs - before;
        if (reducer->starting)
            allow(reducer, clock_now(), 1);
        reducer->starting = false;
        if (!job.fresh && deadline == 0 && quota.seconds > 0)
            deadline = clock_now() + quota.seconds;
        else if (reducer->fresh_each_run && made->runs >= COSTLY_HITS && quota.seconds > 0)
            break;
    }
}

/* Frees the runs. */
static Sample sample_of(const Reducer *reducer, ReplayResult *made) {
    /* Where several steps leak, the call that is blamed changes as they go. */
    bool is_leak = reducer->seen && reducer->bug.kind == FINDING_LEAK;
    const ReplayFailure *failure = replay_find_bug(made, is_leak ? &(Finding){0} : &reducer->bug);
    Sample sample = {{failure ? made->failures : 0, made->runs}};
    if (failure)
        sample.finding = failure->finding;
    replay_result_free(made);
    return sample;
}

static uint64_t runs_for(double expected, double rate) {
    return (uint64_t)fmin(ceil(expected / rate), 1e15);
}

/* Takes what a first sighting shows for the bug, and counts no other from then on. */
static void settle_on(Reducer *reducer, ReplayResult *made) {
    const ReplayFailure *failure = replay_find_bug(made, &reducer->bug);
    if (!failure || reducer->seen)
        return;
    reducer->bug = failure->finding;
    reducer->seen = true;
}

static uint64_t hits_wanted(const Reducer *reducer, uint64_t if_cheap) {
    /* The last measurement of a hang sits out the whole time-out, and one run that shows a leak is
     * itself hundreds. */
    if (reducer->bug.kind == FINDING_LEAK ||
        (reducer->bug.kind == FINDING_HANG && (reducer->bug.serial || reducer->last_stage)))
        return 1;
    return finding_costs_worker(&reducer->bug) || reducer->fresh_each_run ? COSTLY_HITS : if_cheap;
}

/* Some bugs show only in a process's first run, as when a driver sets something up. */
static bool shows_only_at_first(Reducer *reducer, const Program *program, Sample *sample) {
    ReplayResult made = {0};
    reducer->fresh_each_run = true;
    run_quota(reducer, program, (Quota){2, 2}, &made);
    Sample again = sample_of(reducer, &made);
    reducer->fresh_each_run = again.rate.failures == 2;
    if (reducer->fresh_each_run)
        *sample = again;
    return reducer->fresh_each_run;
}

/* Looks for the failure within `search`, and then measures it. */
static Sample measure(Reducer *reducer, const Program *program, Quota search, Quota more) {
    ReplayResult made = {0};
    run_quota(reducer, program, search, &made);
    settle_on(reducer, &made);
    bool at_once = made.failures && made.runs == 1;
    more.hits = hits_wanted(reducer, more.hits);
    /* A failure that came at once is not so rare that thousands more runs would find it again. */
    if (at_once)
        more.misses = MIN(more.misses, FIRST_MISSES);
    if (made.failures)
        run_quota(reducer, program, more, &made);
    Sample sample = sample_of(reducer, &made);
    if (at_once && sample.rate.failures == 1 && sample.rate.runs > FIRST_HITS &&
        !reducer->fresh_each_run)
        shows_only_at_first(reducer, program, &sample);
    return sample;
}

static bool has_stall(const Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        if (actions[program->steps[i].action].verb == VERB_STALL)
            return true;
    return false;
}

static void keep(Reducer *reducer, const Program *program, const Finding *finding, double rate) {
    Program copy;
    program_copy(&copy, program);
    LIST_ADD(reducer->kept, copy);
    reducer->latest = *finding;
    reducer->rate = rate;
}

static const Program *in_hand(const Reducer *reducer) {
    return &reducer->kept.items[reducer->kept.count - 1];
}

/* Whether the program fails nearly every time. */
static bool is_reliable(Reducer *reducer, const Program *program, Sample *sample) {
    ReplayResult made = {0};
    reducer->fresh_next = reducer->fresh_each_sample;
    run_quota(reducer, program, (Quota){1, 2}, &made);
    settle_on(reducer, &made);
    bool costly = finding_costs_worker(&reducer->bug) || reducer->fresh_each_run;
    /* What fails with a wait after every step depends at most on the salt. */
    uint64_t hits = reducer->bug.serial && reducer->rate == 1 ? (costly ? 1 : FLAKY_HITS)
                                                              : hits_wanted(reducer, RELIABLE_HITS);
    hits -= reducer->bug.kind == FINDING_HANG && hits > 1;
    uint64_t misses = hits == RELIABLE_HITS ? 2 : 1;
    run_quota(reducer, program, (Quota){hits, misses}, &made);
    *sample = sample_of(reducer, &made);
    return sample->rate.failures >= hits;
}

/* Where it often fails anyway, a stall that does nothing passes a short test by luck. */
static bool makes_certain(Reducer *reducer, const Program *stalled, Sample *sample) {
    if (!is_reliable(reducer, stalled, sample))
        return false;
    if (reducer->rate < 1.0 / 4 || finding_costs_worker(&reducer->bug) || reducer->fresh_each_run)
        return true;
    ReplayResult made = {0};
    run_quota(reducer, stalled, (Quota){FIRST_HITS, 2}, &made);
    Rate more = sample_of(reducer, &made).rate;
    sample->rate = (Rate){sample->rate.failures + more.failures, sample->rate.runs + more.runs};
    return more.failures == FIRST_HITS;
}

/* Adds the stall that makes the failure certain, or else the one that helps most. A race gets one
 * even if it needs none here, for the sake of other machines. */
static void add_stall(Reducer *reducer) {
    const Finding *latest = &reducer->latest;
    if (in_hand(reducer)->check == CHECK_SYNC || latest->serial ||
        (reducer->rate >= RELIABLE && (!latest->race || reducer->needs_stall)))
        return;
    Program base;
    program_copy(&base, in_hand(reducer));
    StallPlaces places = provoke_places(&base, latest);
    size_t count = MIN(places.count, MOST_STALLS);
    for (size_t i = 0; i < (1 + has_stall(&base)) * count && !is_up(reducer); i++) {
        Program stalled;
        Sample sample;
        if (!provoke_stall(&base, places.numbers[i % count], i >= count, &stalled))
            continue;
        reducer->result->candidates++;
        reducer->needs_stall = makes_certain(reducer, &stalled, &sample);
        if (!reducer->needs_stall && sample.rate.failures && reducer->rate < 1.0 / 4)
            sample = measure(reducer, &stalled, (Quota){1, FIRST_HITS},
                             (Quota){FIRST_HITS, FIRST_HITS, FIRST_SECONDS});
        if (reducer->needs_stall || (rate_low(sample.rate) > reducer->rate))
            keep(reducer, &stalled, &sample.finding,
                 reducer->needs_stall ? RELIABLE : rate_value(sample.rate));
        program_free(&stalled);
        if (reducer->needs_stall)
            break;
    }
    program_free(&base);
}

static bool is_likely_enough(Reducer *reducer, const Program *program, Sample *sample) {
    ReplayResult made = {0};
    uint64_t misses = runs_for(LIKELY, reducer->rate);
    reducer->fresh_next = reducer->fresh_each_sample;
    run_quota(reducer, program, (Quota){1, misses}, &made);
    /* A second death is in a fresh worker, so it owes nothing to earlier candidates. */
    uint64_t hits = finding_costs_worker(&reducer->bug) ? 2 : FLAKY_HITS;
    if (made.failures)
        run_quota(reducer, program, (Quota){hits, misses * hits}, &made);
    *sample = sample_of(reducer, &made);
    return sample->rate.failures >= hits;
}

static ShrinkAnswer judge(void *context, const Program *candidate) {
    Reducer *reducer = context;
    Sample sample;
    double rate = reducer->rate;
    if (is_up(reducer))
        return SHRINK_STOP;
    if ((reducer->needs_stall && !has_stall(candidate)) ||
        triggers_gained(reducer->options->avoided, in_hand(reducer), candidate))
        return SHRINK_REFUSE;
    reducer->result->candidates++;
    if (!(rate >= RELIABLE ? is_reliable : is_likely_enough)(reducer, candidate, &sample))
        return is_up(reducer) ? SHRINK_STOP : SHRINK_REFUSE;
    /* So few hits say little, so the rate before counts for as many again. */
    if (rate < RELIABLE)
        rate = fmin((double)(sample.rate.failures + FLAKY_HITS) /
                        ((double)sample.rate.runs + FLAKY_HITS / rate),
                    RELIABLE / 2);
    keep(reducer, candidate, &sample.finding, rate);
    return SHRINK_ACCEPT;
}

/* Candidates that passed by luck may have left the rate lower than it is taken to be. */
static void check_rate(Reducer *reducer) {
    if (reducer->rate < RELIABLE || reducer->latest.serial || finding_costs_worker(&reducer->bug) ||
        reducer->fresh_each_run)
        return;
    ReplayResult made = {0};
    run_quota(reducer, in_hand(reducer), (Quota){FIRST_HITS, FIRST_HITS}, &made);
    Rate rate = sample_of(reducer, &made).rate;
    if (rate.failures && rate_value(rate) < RELIABLE) {
        reducer->rate = rate_value(rate);
        reducer->needs_stall = false;
    }
}

/* A stall that did nothing for the whole program may work on what is left of it. */
static bool work(Reducer *reducer) {
    for (size_t before = 0, round = 1; before != reducer->kept.count; round++) {
        const Finding *latest = &reducer->latest;
        ShrinkOptions how = {judge,
                             reducer,
                             &reducer->options->description->capabilities,
                             {latest->step, latest->other_step, latest->wait_step}};
        Program program;
        program_copy(&program, in_hand(reducer));
        bool finished = shrink(&program, &how);
        program_free(&program);
        if (!finished)
            return false;
        before = reducer->kept.count;
        check_rate(reducer);
        if (round < MOST_ROUNDS)
            add_stall(reducer);
    }
    return !is_up(reducer);
}

/* Measures what was accepted in a fresh worker, since it may have failed only for what earlier
 * candidates left behind. If it does not hold, this goes back towards the original. It leaves the
 * best in hand, and returns its sample. */
static Sample confirm(Reducer *reducer) {
    Sample best = {0};
    size_t chosen = 0;
    size_t index = reducer->kept.count - 1;
    for (int tries = 0; index && tries < MOST_CONFIRMATIONS && !(tries && is_up(reducer));
         tries++) {
        uint64_t misses = runs_for(CERTAIN, reducer->rate);
        reducer->fresh_next = true;
        Sample sample = measure(reducer, &reducer->kept.items[index], (Quota){1, misses},
                                (Quota){LAST_HITS, misses * LAST_HITS, LAST_SECONDS});
        bool holds = sample.rate.failures;
        if (holds && rate_value(sample.rate) > rate_high(best.rate) * (double)MIN(chosen, 1)) {
            best = sample;
            chosen = index;
        }
        if (holds && (reducer->rate < RELIABLE || rate_value(sample.rate) >= RELIABLE)) {
            best = sample;
            chosen = index;
            break;
        }
        index = index * 2 / 3;
    }
    while (reducer->kept.count > chosen + 1)
        program_free(&reducer->kept.items[--reducer->kept.count]);
    return best;
}

/* Stalls come before a long search, since the right one ends it at once. */
static Sample look(Reducer *reducer, const Program *program, bool with_stalls) {
    double budget = reducer->options->seconds;
    double seconds = budget > 0 ? fmin(FIRST_SECONDS, budget * FIRST_SHARE) : FIRST_SECONDS;
    Quota more = {FIRST_HITS, UINT64_MAX, seconds};
    reducer->fresh_next = true;
    Sample sample = measure(reducer, program, (Quota){1, FIRST_MISSES, seconds}, more);
    keep(reducer, program, sample.rate.failures ? &sample.finding : &reducer->bug,
         rate_value(sample.rate));
    if (with_stalls)
        add_stall(reducer);
    if (reducer->seen || is_up(reducer) || reducer->options->brief)
        return sample;
    Rate before = sample.rate;
    sample = measure(reducer, program, (Quota){1, UINT64_MAX, budget > 0 ? budget : SEARCH_SECONDS},
                     more);
    sample.rate.runs += before.runs;
    reducer->latest = sample.finding;
    reducer->rate = rate_value(sample.rate);
    if (with_stalls && reducer->seen)
        add_stall(reducer);
    return sample;
}

/* A leak's own measurement is a thousand runs, which the uncut program would be slow to repeat. */
static Sample take_as_seen(Reducer *reducer, const Program *program) {
    reducer->seen = true;
    keep(reducer, program, &reducer->bug, 1);
    return (Sample){{1, 1}, reducer->bug};
}

/* A step that goes wrong only now and then mostly passes its second run, and would then not count.
 * In sync mode it needs none. */
static void serialize_flaky_step(Reducer *reducer) {
    Program serial = *in_hand(reducer);
    if (!reducer->seen || !reducer->bug.serial || reducer->bug.kind != FINDING_MISMATCH ||
        reducer->rate >= RELIABLE || reducer->rate == 0 || serial.check == CHECK_SYNC)
        return;
    serial.check = CHECK_SYNC;
    Sample sample = measure(reducer, &serial, (Quota){1, runs_for(CERTAIN, reducer->rate)},
                            (Quota){FIRST_HITS, UINT64_MAX, FIRST_SECONDS});
    if (sample.rate.failures)
        keep(reducer, &serial, &sample.finding, rate_value(sample.rate));
}

static void free_kept(Reducer *reducer) {
    while (reducer->kept.count)
        program_free(&reducer->kept.items[--reducer->kept.count]);
    free(reducer->kept.items);
}

void reduce(Program *program, Finding *finding, const JobRunner *job_runner,
            const MinimizeOptions *options, Minimized *result) {
    Reducer reducer = {job_runner, options, result, *finding};
    double start = clock_now();
    *result = (Minimized){0};
    allow(&reducer, start, WORKING_SHARE);
    Sample best =
        finding->growth.rate > 0 ? take_as_seen(&reducer, program) : look(&reducer, program, true);
    result->before = best.rate;
    serialize_flaky_step(&reducer);
    while (reducer.seen && !reducer.ended) {
        allow(&reducer, start, WORKING_SHARE);
        result->finished = work(&reducer);
        size_t accepted = reducer.kept.count;
        allow(&reducer, start, 1);
        Sample last = confirm(&reducer);
        best = reducer.kept.count > 1 ? last : (Sample){result->before, reducer.bug};
        if (reducer.kept.count == accepted || reducer.fresh_each_sample || !result->finished)
            break;
        /* The worker's past had a part in it, so from here each candidate gets its own. */
        reducer.fresh_each_sample = true;
        reducer.latest = best.finding;
    }
    /* So far a hang has only outlasted the short time-out, and a leak has not been seen again. */
    if (reducer.seen && reducer.kept.count == 1 &&
        (reducer.bug.kind == FINDING_HANG || finding->growth.rate > 0)) {
        reducer.fresh_next = finding->growth.rate > 0;
        best =
            measure(&reducer, program, (Quota){1, runs_for(CERTAIN, reducer.rate)}, (Quota){1, 1});
        result->before = best.rate;
    }
    result->after = best.rate;
    result->changed =
        reducer.kept.count > 1 && reducer.seen && !(reducer.ended && !reducer.last_stage);
    if (!result->changed)
        result->after = result->before;
    if (result->changed) {
        program_free(program);
        program_copy(program, in_hand(&reducer));
    }
    if (result->after.failures)
        *finding = best.finding;
    free_kept(&reducer);
}

void reduce_measure(const Program *program, Finding *finding, const JobRunner *job_runner,
                    const MinimizeOptions *options, Minimized *result) {
    *result = (Minimized){0};
    Reducer reducer = {job_runner, options, result, *finding, .starting = true, .last_stage = true};
    Sample sample = look(&reducer, program, false);
    if (sample.rate.failures)
        *finding = sample.finding;
    free_kept(&reducer);
    result->before = result->after = sample.rate;
}
