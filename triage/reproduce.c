#include "triage/reproduce.h"

#include "base/clock.h"
#include "base/random.h"
#include "finding/way.h"
#include "generator/wide.h"
#include "runner/supervisor/gpu_fault.h"
#include "triage/provoke.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Enough for a race that shows one time in twenty, and short enough to wait for. */
    USUAL_RUNS = 100,
    USUAL_SECONDS = 3,
    /* For a failure that the notes say is rare. Anyone who wants more says so. */
    RARE_SECONDS = 60,
    /* These give the rate to within about a half. */
    ENOUGH_FAILURES = 20,
    ENOUGH_RUNS = 1000,
    MEASURING_SECONDS = 1,
    LEAST_SYNC_RUNS = 10,
    LEAST_SYNC_SECONDS = 3,
    /* Two with each salt: a stall that works fails them all, and luck does not. */
    RUNS_PER_STALL = 4,
    RUNS_AFTER_HISTORY = 4,
};
/* That all the failures fell outside sync mode by chance, when it is called a race. */
#define CHANCE 0.01

const char *const way_names[WAY_COUNT] = {"alone", "batch", "history"};
const char *const diagnosis_names[DIAGNOSIS_COUNT] = {NULL, "race", "data", "unclear"};

/* One way of running the input. */
typedef struct {
    Session session;
    ReplayResult result;
    const Program *program; /* NULL if there is no such way */
    const char *path;       /* of that program, or NULL if it is the input's own or wide */
} Attempts;

typedef struct {
    const Input *input;
    const Effort *effort;
    Reproduction *out;
    Error *error;
    Finding bug;    /* that the notes name */
    Finding latest; /* that counted */
    Attempts ways[WAY_COUNT];
    const Attempts *running;
    Wide copies, batch; /* the input with its copies, and with its batch; empty if it has none */
    const char *batch_paths[MAX_WIDTH]; /* of each of those chains */
    LIST(Program) stalled;
    LIST(uint32_t) stall_steps;
    size_t next_stall;
    Rate unstalled; /* the part of the result that the stall in use had no share in */
} Reproducer;

static void enlist(Attempts *attempts, const Program *program) {
    attempts->program = program;
    session_expect(&attempts->session, program);
}

static bool can_run(const Reproducer *reproducer, const RelatedProgram *companion) {
    return capabilities_suffice(reproducer->effort->capabilities, &companion->program, NULL, NULL);
}

static const Program *merge_copies(Reproducer *reproducer) {
    const Program *program = &reproducer->input->program;
    uint32_t count = reproducer->effort->lanes;
    Program *copies = memory_zeroed(count, sizeof *copies);
    for (uint32_t i = 0; i < count; i++)
        copies[i] = *program;
    bool is_wide = count > 1 &&
                   wide_merge(copies, count, reproducer->effort->capabilities, &reproducer->copies);
    free(copies);
    reproducer->out->lanes = is_wide ? (uint32_t)reproducer->copies.width : 1;
    return is_wide ? &reproducer->copies.program : program;
}

static void prepare_alone(Reproducer *reproducer) {
    const Program *program = merge_copies(reproducer);
    enlist(&reproducer->ways[WAY_ALONE], program);
    StallPlaces places = reproducer->effort->stalls && program->check != CHECK_SYNC
                             ? provoke_places(program, NULL)
                             : (StallPlaces){0};
    for (size_t i = 0; i < places.count; i++) {
        Program stalled;
        uint32_t number = provoke_stall(program, places.numbers[i], true, &stalled);
        if (number) {
            LIST_ADD(reproducer->stalled, stalled);
            LIST_ADD(reproducer->stall_steps, number);
        }
    }
    reproducer->out->stalls_tried = reproducer->stalled.count;
}

/* The input's own program comes first, where that is known, since only the first is sure to be in.
 */
static void prepare_batch(Reproducer *reproducer) {
    const Input *input = reproducer->input;
    size_t first = input->lane < input->batch.count ? input->lane : 0;
    Program *chains = memory_zeroed(input->batch.count, sizeof *chains);
    size_t count = 0;
    for (size_t i = 0; i < MIN(input->batch.count, MAX_WIDTH); i++) {
        const RelatedProgram *chain = &input->batch.items[(first + i) % input->batch.count];
        if (!can_run(reproducer, chain))
            continue;
        reproducer->batch_paths[count] = chain->path;
        chains[count++] = chain->program;
    }
    if (input->program.check != CHECK_SYNC &&
        wide_merge(chains, count, reproducer->effort->capabilities, &reproducer->batch))
        enlist(&reproducer->ways[WAY_BATCH], &reproducer->batch.program);
    free(chains);
    size_t others = input->batch.count - (input->batch.count > 0);
    reproducer->out->companions_left_out += others - (MAX(reproducer->batch.width, 1) - 1);
}

static void prepare_history(Reproducer *reproducer) {
    const Input *input = reproducer->input;
    Attempts *history = &reproducer->ways[WAY_HISTORY];
    for (size_t i = 0; i < input->before.count; i++)
        reproducer->out->companions_left_out += !can_run(reproducer, &input->before.items[i]);
    if (!input->before.count)
        return;
    enlist(history, reproducer->batch.width ? &reproducer->batch.program : &input->program);
    for (size_t i = 0; i < input->before.count; i++)
        if (can_run(reproducer, &input->before.items[i]))
            session_expect(&history->session, &input->before.items[i].program);
}

static void note_other(Reproduction *out, const Finding *finding, uint64_t hits, const char *path) {
    size_t at = 0;
    while (at < out->others.count &&
           strcmp(out->others.items[at].finding.signature, finding->signature) != 0)
        at++;
    if (at == out->others.count)
        LIST_ADD(out->others, (OtherFailure){*finding, .path = path});
    out->others.items[at].hits += hits;
}

/* The file that the failing step came from, or NULL for the input's own. */
static const char *path_of(const Reproducer *reproducer, const Finding *finding) {
    const Wide *batch = &reproducer->batch;
    if (reproducer->running->program != &batch->program)
        return reproducer->running->path;
    bool has_step = finding->step && finding->step <= batch->program.step_count;
    return has_step ? reproducer->batch_paths[batch->chain[finding->step - 1]] : NULL;
}

/* Its companions may show other bugs, which say nothing of this one. */
static bool concerns_the_input(void *context, const Finding *finding) {
    Reproducer *reproducer = context;
    const Input *input = reproducer->input;
    const char *path = path_of(reproducer, finding);
    bool own =
        !path || (input->lane < input->batch.count && path == input->batch.items[input->lane].path);
    if ((reproducer->effort->counts &&
         !reproducer->effort->counts(reproducer->effort->context, finding)) ||
        (!own && *reproducer->bug.signature && !finding_may_be(finding, &reproducer->bug))) {
        note_other(reproducer->out, finding, 1, path);
        return false;
    }
    reproducer->latest = *finding;
    reproducer->out->is_in_batch = reproducer->running->program == &reproducer->batch.program;
    if (!reproducer->out->culprit)
        reproducer->out->culprit = path;
    return true;
}

static bool run_attempts(Reproducer *reproducer, Attempts *attempts, Job job,
                         ReplayResult *result) {
    job.program = attempts->program;
    job.counts = concerns_the_input;
    job.context = reproducer;
    reproducer->running = attempts;
    return session_run(&attempts->session, &job, result, reproducer->error);
}

/* Takes the runs that have been made off a job that is made in pieces. False if it is done. */
static bool has_more(Job *job, const Attempts *attempts, uint64_t runs_made) {
    if (job->seconds > 0)
        job->deadline = clock_now() + job->seconds;
    job->seconds = 0;
    job->trace = false;
    if (job->runs && job->runs <= runs_made)
        return false;
    job->runs -= job->runs ? runs_made : 0;
    return !session_is_over(&attempts->session) && !(job->failures && attempts->result.failures) &&
           (job->deadline == 0 || clock_now() < job->deadline);
}

/* Goes round the program as it is and its stalled forms, until a round has a failure. The rest of
 * the job goes to the form that failed most. */
static bool run_with_stalls(Reproducer *reproducer, Job job) {
    Attempts *attempts = &reproducer->ways[WAY_ALONE];
    ReplayResult *result = &attempts->result;
    const Program *plain =
        reproducer->copies.width ? &reproducer->copies.program : &reproducer->input->program;
    size_t forms = reproducer->stalled.count + 1;
    size_t chosen = 0;
    Rate best = {0};
    bool more = true;
    for (size_t tried = 0; more && !(best.failures && tried % forms == 0); tried++) {
        size_t form = ++reproducer->next_stall % forms;
        Job piece = job;
        Rate before = {result->failures, result->runs};
        piece.runs = job.runs ? MIN(job.runs, RUNS_PER_STALL) : RUNS_PER_STALL;
        attempts->program = form ? &reproducer->stalled.items[form - 1] : plain;
        if (!run_attempts(reproducer, attempts, piece, result))
            return false;
        Rate rate = {result->failures - before.failures, result->runs - before.runs};
        if (rate.failures > best.failures) {
            best = rate;
            chosen = form;
            /* Each form numbers the steps in its own way. */
            replay_find_failure(result, reproducer->latest.signature)->finding = reproducer->latest;
        }
        more = has_more(&job, attempts, rate.runs);
    }
    if (!best.failures)
        return true;
    attempts->program = chosen ? &reproducer->stalled.items[chosen - 1] : plain;
    reproducer->out->stall_step = chosen ? reproducer->stall_steps.items[chosen - 1] : 0;
    reproducer->unstalled = (Rate){result->failures - best.failures, result->runs - best.runs};
    return !more || run_attempts(reproducer, attempts, job, result);
}

static bool run_earlier(Reproducer *reproducer, const RelatedProgram *earlier) {
    Attempts *history = &reproducer->ways[WAY_HISTORY];
    Job job = {&earlier->program, concerns_the_input, reproducer, .runs = 1};
    reproducer->running = &(Attempts){.program = &earlier->program, .path = earlier->path};
    /* So that each has its own salt. */
    history->result.runs = 0;
    bool sound = !can_run(reproducer, earlier) ||
                 session_run(&history->session, &job, &history->result, reproducer->error);
    reproducer->running = NULL;
    return sound;
}

static bool run_history(Reproducer *reproducer, Job job) {
    Attempts *attempts = &reproducer->ways[WAY_HISTORY];
    ReplayResult *result = &attempts->result;
    bool sound = true;
    do {
        uint64_t runs = result->runs;
        for (size_t i = 0; sound && i < reproducer->input->before.count && !result->failures; i++)
            sound = run_earlier(reproducer, &reproducer->input->before.items[i]);
        result->runs = 0;
        if (sound && !result->failures)
            sound = run_attempts(reproducer, attempts,
                                 (Job){.runs = RUNS_AFTER_HISTORY, .failures = 1}, result);
        result->runs = runs + (result->runs || result->failures);
    } while (sound && !result->failures && has_more(&job, attempts, 1));
    return sound;
}

/* One way's share of the effort. `round` counts those of an effort that has no end. */
static Job plan_job(const Reproducer *reproducer, Way way, unsigned round) {
    const Effort *effort = reproducer->effort;
    size_t way_count = 0;
    for (Way each = 0; each < WAY_COUNT; each++)
        way_count += reproducer->ways[each].program != NULL;
    Job job = {.runs = effort->runs,
               .failures = effort->until_fail,
               .seconds = effort->seconds / (double)way_count,
               .trace = effort->trace && way == WAY_ALONE && !round};
    if (!effort->runs && effort->seconds == 0) {
        job.failures = 1;
        if (!effort->until_fail) {
            job.runs = MAX((size_t)USUAL_RUNS, RUNS_PER_STALL * (reproducer->stalled.count + 1));
            job.seconds = USUAL_SECONDS;
            job.seconds *= 1 + (way == WAY_ALONE && reproducer->stalled.count);
        } else if (way_count > 1) {
            job.seconds = ldexp(1, (int)MIN(round, 6));
        }
    }
    /* Each of its runs is hundreds of programs, so only time buys more than one. */
    if (way == WAY_HISTORY && effort->seconds == 0 && (effort->runs || !effort->until_fail))
        job.runs = 1;
    return job;
}

static bool run_way(Reproducer *reproducer, Way way, Job job) {
    Attempts *attempts = &reproducer->ways[way];
    if (way == WAY_HISTORY)
        return run_history(reproducer, job);
    if (way == WAY_ALONE && reproducer->stalled.count)
        return run_with_stalls(reproducer, job);
    return run_attempts(reproducer, attempts, job, &attempts->result);
}

static bool has_limit(const Effort *effort) {
    return effort->runs || effort->seconds > 0;
}

/* The runs that the rate in the notes calls for, where the effort leaves that open; or 0. */
static uint64_t runs_for_noted_rate(const Reproducer *reproducer) {
    bool is_open = !has_limit(reproducer->effort) && !reproducer->effort->until_fail;
    return is_open ? rate_runs_to_show(rate_of_program(&reproducer->input->program)) : 0;
}

/* Goes on past the usual budget, if that was too small for the rate in the notes. */
static bool run_for_noted_rate(Reproducer *reproducer) {
    const ReplayResult *result = &reproducer->ways[WAY_ALONE].result;
    uint64_t needed = runs_for_noted_rate(reproducer);
    if (result->failures || result->runs >= needed)
        return true;
    Job job = {
        .runs = needed - result->runs, .failures = 1, .seconds = RARE_SECONDS - USUAL_SECONDS};
    job.seconds *= 1 + (reproducer->stalled.count > 0);
    return run_way(reproducer, WAY_ALONE, job);
}

static bool search(Reproducer *reproducer) {
    const Effort *effort = reproducer->effort;
    bool endless = effort->until_fail && !has_limit(effort);
    for (unsigned round = 0; !round || endless; round++) {
        for (Way way = 0; way < WAY_COUNT; way++) {
            Attempts *attempts = &reproducer->ways[way];
            if (!attempts->program)
                continue;
            if (!run_way(reproducer, way, plan_job(reproducer, way, round)) ||
                (way == WAY_ALONE && !run_for_noted_rate(reproducer)))
                return false;
            if (attempts->result.failures)
                reproducer->out->way = way;
            if (attempts->result.failures || session_is_over(&attempts->session))
                return true;
            if (!endless)
                session_end(&attempts->session);
        }
    }
    return true;
}

Shortfall reproduce_why_over(const Session *session) {
    if (session->runner && session->runner->poisoned)
        return SHORTFALL_DRIVERS_UNUSABLE;
    if (gpu_fault_is_held())
        return SHORTFALL_GPU_FAULT;
    return session_is_over(session) ? SHORTFALL_INTERRUPTED : SHORTFALL_NONE;
}

/* After a search in which nothing failed. One that has no limit can end only by an interruption,
 * which then cuts nothing short. */
static void judge_pass(const Reproducer *reproducer) {
    const Effort *effort = reproducer->effort;
    const Attempts *batch = &reproducer->ways[WAY_BATCH];
    Reproduction *out = reproducer->out;
    uint64_t runs = reproducer->ways[WAY_ALONE].result.runs;
    out->needed_runs = effort->needs_all_runs ? effort->runs : runs_for_noted_rate(reproducer);
    out->shortfall = reproduce_why_over(&effort->session);
    if (out->shortfall == SHORTFALL_INTERRUPTED && effort->until_fail && !has_limit(effort) && runs)
        out->shortfall = SHORTFALL_NONE;
    if (effort->needs_all_runs && batch->program)
        runs = MIN(runs, batch->result.runs);
    if (!out->shortfall && runs < MAX(out->needed_runs, 1))
        out->shortfall = SHORTFALL_TOO_FEW_RUNS;
}

/* A run that ends at its first failure says little of the rate. */
static bool measure(Reproducer *reproducer, Attempts *attempts) {
    ReplayResult more = {attempts->result.runs};
    Job job = {.runs = ENOUGH_RUNS, .failures = ENOUGH_FAILURES - 1, .seconds = MEASURING_SECONDS};
    bool sound = run_attempts(reproducer, attempts, job, &more);
    reproducer->out->rate.failures += more.failures;
    reproducer->out->rate.runs += more.runs - attempts->result.runs;
    for (size_t i = 0; i < more.kind_count; i++)
        if (!replay_find_bug(&attempts->result, &more.kinds[i].finding))
            note_other(reproducer->out, &more.kinds[i].finding, more.kinds[i].hits,
                       path_of(reproducer, &more.kinds[i].finding));
    replay_result_free(&more);
    return sound;
}

typedef struct {
    const Finding *seen;
    Reproduction *out;
} SyncTrial;

/* Sync mode reads far more, and a read that it trips over is another bug. */
static bool is_like(void *context, const Finding *finding) {
    const SyncTrial *trial = context;
    bool alike =
        finding->kind == trial->seen->kind &&
        (strcmp(finding->cause, MISREAD) == 0) == (strcmp(trial->seen->cause, MISREAD) == 0);
    if (!alike)
        note_other(trial->out, finding, 1, NULL);
    return alike;
}

static bool diagnose(Reproducer *reproducer, Attempts *attempts, const Finding *seen,
                     double seconds) {
    Reproduction *out = reproducer->out;
    Program program = reproducer->input->program;
    ReplayResult result = {0};
    double needed =
        ceil((double)out->rate.runs * (pow(CHANCE, -1 / (double)out->rate.failures) - 1));
    Job job = {&program, .runs = (uint64_t)fmax(needed, LEAST_SYNC_RUNS), 1,
               fmax(seconds, LEAST_SYNC_SECONDS),
               /* A lone failure may be one that only a process's first run has. */
               .fresh = out->rate.failures == 1, .counts = is_like,
               .context = &(SyncTrial){seen, out}};
    program.check = CHECK_SYNC;
    bool sound = session_run(&attempts->session, &job, &result, reproducer->error);
    bool had_related = out->way != WAY_ALONE || out->lanes > 1;
    out->sync = (Rate){result.failures, result.runs};
    out->diagnosis = result.failures ? DIAGNOSIS_DATA
                     : (double)result.runs >= needed && !had_related &&
                             (seen->race || !finding_blames_witness(seen))
                         ? DIAGNOSIS_RACE
                         : DIAGNOSIS_UNCLEAR;
    if (!result.runs)
        out->diagnosis = DIAGNOSIS_NONE;
    replay_result_free(&result);
    return sound;
}

static bool look_into(Reproducer *reproducer, double seconds) {
    const Effort *effort = reproducer->effort;
    Reproduction *out = reproducer->out;
    Attempts *attempts = &reproducer->ways[out->way];
    const ReplayFailure *failure = replay_find_bug(&attempts->result, &reproducer->bug);
    Finding seen = (failure ? failure : replay_find_bug(&attempts->result, &(Finding){0}))->finding;
    if (seen.kind == FINDING_LEAK)
        return true;
    if (seen.serial) {
        out->diagnosis = DIAGNOSIS_DATA;
        out->sync = (Rate){1, 1};
    }
    /* More runs would only confuse someone in a debugger. */
    if (effort->session.runner || out->way == WAY_HISTORY)
        return true;
    bool cut_short = plan_job(reproducer, out->way, 0).failures;
    bool costs_a_worker = seen.kind == FINDING_CRASH || seen.kind == FINDING_HANG;
    if (cut_short && !costs_a_worker && !measure(reproducer, attempts))
        return false;
    return seen.serial || seen.outlasts_sync ||
           diagnose(reproducer, attempts, &seen, effort->seconds > 0 ? seconds / 4 : 2 * seconds);
}

bool reproduce(const Input *input, const Effort *effort, Reproduction *reproduction, Error *error) {
    Reproducer reproducer = {input, effort, reproduction, error};
    double start = clock_now();
    *reproduction = (Reproduction){0};
    input_noted_bug(input, &reproducer.bug);
    for (Way way = 0; way < WAY_COUNT; way++)
        reproducer.ways[way].session = effort->session;
    prepare_alone(&reproducer);
    if (!effort->alone) {
        prepare_batch(&reproducer);
        prepare_history(&reproducer);
    }
    bool sound = search(&reproducer);
    ReplayResult *result = &reproducer.ways[reproduction->way].result;
    if (!result->failures)
        judge_pass(&reproducer);
    reproduction->rate = (Rate){result->failures - reproducer.unstalled.failures,
                                result->runs - reproducer.unstalled.runs};
    sound = sound &&
            (!result->failures || effort->counts || look_into(&reproducer, clock_now() - start));
    if (reproduction->is_in_batch ||
        (result->failures && reproduction->way == WAY_ALONE && reproducer.copies.width))
        program_copy(&reproduction->wide, reproducer.ways[reproduction->way].program);
    Text trace = reproducer.ways[WAY_ALONE].result.trace;
    reproducer.ways[WAY_ALONE].result.trace = (Text){0};
    for (Way way = 0; way < WAY_COUNT; way++) {
        Attempts *attempts = &reproducer.ways[way];
        reproduction->attempts[way] = (Rate){attempts->result.failures, attempts->result.runs};
        if (way == reproduction->way)
            reproduction->result = attempts->result;
        else
            replay_result_free(&attempts->result);
        session_end(&attempts->session);
    }
    reproduction->result.trace = trace;
    for (size_t i = 0; i < reproducer.stalled.count; i++)
        program_free(&reproducer.stalled.items[i]);
    wide_free(&reproducer.copies);
    wide_free(&reproducer.batch);
    free(reproducer.stalled.items);
    free(reproducer.stall_steps.items);
    return sound;
}

void reproduce_free(Reproduction *reproduction) {
    replay_result_free(&reproduction->result);
    program_free(&reproduction->wide);
    free(reproduction->others.items);
}
