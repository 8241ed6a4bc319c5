/* Minimizing on model drivers, whose failures come by seeded chance. */
#include "base/clock.h"
#include "tests/unit/support.h"
#include "triage/minimize/sampling.h"

#include <stdio.h>

#define LOST_FILL "mismatch:cuMemsetD32Async:stale"
#define LOST_WAIT "mismatch:cuStreamWaitEvent:race"
#define BAD_LAUNCH "mismatch:cuLaunchKernel:garbage"

typedef struct Model Model;

struct Model {
    /* The signature with which this run fails, or NULL. */
    const char *(*fails)(Model *model, const Program *program);
    Random random;
    uint32_t one_in;
    uint64_t runs, runs_in_worker, workers, ends_after;
    bool spoiled; /* in this worker */
};

static const char program_text[] = "buffer a 4096\nbuffer b 4096\nbuffer c 4096\n"
                                   "cu0 fill b\ncu0 copy b -> c\ncu0 fill c[0:100]\n"
                                   "cu0 fill a via=clear\n"
                                   "cu0 fill b[8:80]\ncu0 signal e\ncu1 wait e\ncu1 check a\n"
                                   "cu1 copy c -> b\ncu1 launch add c\ncu1 fill b\n";

static size_t position(const Program *program, Action action) {
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].action == action)
            return i + 1;
    return 0;
}

static bool run(void *context, const Job *job, ReplayResult *result) {
    Model *model = context;
    uint64_t failures = 0;
    if (job->fresh) {
        model->runs_in_worker = model->spoiled = 0;
        model->workers++;
    }
    /* A job has a time limit too, which this stands for. */
    for (uint64_t i = 0; i < MIN(job->runs, 1000) && failures < job->failures; i++) {
        const char *signature = model->fails(model, job->program);
        model->runs++;
        model->runs_in_worker++;
        result->runs++;
        if (!signature)
            continue;
        Finding finding = {.race = strcmp(signature, LOST_WAIT) == 0};
        finding.serial = !finding.race;
        snprintf(finding.signature, sizeof finding.signature, "%s", signature);
        if (job->counts(job->context, &finding)) {
            replay_count_failure(result, &finding);
            failures++;
        }
    }
    return !model->ends_after || model->runs < model->ends_after;
}

typedef struct {
    Program program;
    Finding finding;
    Minimized result;
} Reduced;

static Reduced reduce_on(Model *model, const char *signature) {
    Description description = {capabilities_unlimited()};
    Reduced reduced = {legal_program(program_text)};
    snprintf(reduced.finding.signature, sizeof reduced.finding.signature, "%s", signature);
    reduce(&reduced.program, &reduced.finding, &(JobRunner){run, model},
           &(MinimizeOptions){.description = &description, .timeout = 10}, &reduced.result);
    assert_int_equal(reduced.result.runs, model->runs);
    return reduced;
}

static const char *loses_fills(Model *model, const Program *program) {
    return position(program, CUDA_MEMSET) && random_one_in(&model->random, model->one_in)
               ? LOST_FILL
               : NULL;
}

static void retries_are_sized_from_the_rate(void **state) {
    (void)state;
    static const uint32_t chances[] = {1, 3, 50, 5000};
    for (size_t i = 0; i < COUNT_OF(chances) * 3; i++) {
        Model model = {loses_fills, {i}, chances[i / 3]};
        Reduced reduced = reduce_on(&model, "");
        Rate rate = reduced.result.after;
        assert_int_equal(reduced.program.step_count, 1);
        assert_string_equal(reduced.finding.signature, LOST_FILL);
        assert_true(reduced.result.finished && reduced.result.changed);
        assert_in_range(rate.runs, rate.failures * model.one_in / 2,
                        rate.failures * model.one_in * 2);
        assert_in_range(model.runs, 0, (uint64_t)400 * model.one_in);
        program_free(&reduced.program);
    }
}

/* A stall right before the fill makes it certain; one anywhere else does nothing. */
static const char *loses_waits(Model *model, const Program *program) {
    size_t fill = position(program, CUDA_MEMSET);
    size_t wait = position(program, CUDA_WAIT_DEVICE);
    size_t check = position(program, CUDA_CHECK_BUFFER);
    if (!fill || wait < fill || check < wait ||
        program->steps[fill - 1].timeline == program->steps[check - 1].timeline ||
        !region_overlaps(program->steps[fill - 1].target, program->steps[check - 1].source))
        return NULL;
    bool stalled = fill > 1 && program->steps[fill - 2].action == CUDA_STALL;
    return stalled || random_one_in(&model->random, model->one_in) ? LOST_WAIT : NULL;
}

static void a_race_gets_the_stall_that_makes_it_certain(void **state) {
    (void)state;
    /* The last never shows by itself, and the first needs no stall on this machine. */
    static const uint32_t chances[] = {1, 2, 50, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(chances) * 3; i++) {
        Model model = {loses_waits, {i}, chances[i / 3]};
        Reduced reduced = reduce_on(&model, LOST_WAIT);
        assert_int_equal(reduced.program.step_count, 5);
        assert_int_equal(reduced.program.steps[0].action, CUDA_STALL);
        assert_true(rate_low(reduced.result.after) > 0.9);
        program_free(&reduced.program);
    }
}

/* The second bug is far easier to show, and hides behind the first. */
static const char *has_two_bugs(Model *model, const Program *program) {
    const char *first = loses_waits(model, program);
    return first ? first : position(program, CUDA_LAUNCH_BUFFER) ? BAD_LAUNCH : NULL;
}

static void it_keeps_to_its_bug(void **state) {
    (void)state;
    static const char *const signatures[] = {LOST_WAIT, BAD_LAUNCH};
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        Model model = {has_two_bugs, {i}, 50};
        Reduced reduced = reduce_on(&model, signatures[i]);
        assert_string_equal(reduced.finding.signature, signatures[i]);
        assert_int_equal(reduced.program.step_count, i ? 1 : 5);
        assert_int_equal(position(&reduced.program, CUDA_LAUNCH_BUFFER), i);
        program_free(&reduced.program);
    }
}

static void another_bug_is_no_substitute(void **state) {
    (void)state;
    Model model = {loses_fills, {1}, 1, .ends_after = 3000};
    Reduced reduced = reduce_on(&model, BAD_LAUNCH);
    assert_false(reduced.result.changed);
    assert_int_equal(reduced.result.after.failures, 0);
    assert_string_equal(reduced.result.other, LOST_FILL);
    assert_string_equal(reduced.finding.signature, BAD_LAUNCH);
    program_free(&reduced.program);
}

/* Once a launch has run, fills are lost for as long as the process lives. */
static const char *is_spoiled(Model *model, const Program *program) {
    model->spoiled |= position(program, CUDA_LAUNCH_BUFFER) > 0;
    return model->spoiled && position(program, CUDA_MEMSET) ? LOST_FILL : NULL;
}

static void the_result_owes_nothing_to_earlier_candidates(void **state) {
    (void)state;
    Model model = {is_spoiled};
    Reduced reduced = reduce_on(&model, "");
    assert_int_equal(reduced.program.step_count, 2);
    assert_true(position(&reduced.program, CUDA_LAUNCH_BUFFER));
    program_free(&reduced.program);
}

static const char *fails_at_first(Model *model, const Program *program) {
    return !model->runs_in_worker && position(program, CUDA_MEMSET) ? LOST_FILL : NULL;
}

static void a_bug_of_the_first_run_gets_fresh_workers(void **state) {
    (void)state;
    Model model = {fails_at_first};
    Reduced reduced = reduce_on(&model, "");
    assert_int_equal(reduced.program.step_count, 1);
    assert_int_equal(reduced.result.after.failures, reduced.result.after.runs);
    program_free(&reduced.program);
}

static void other_bugs_need_only_two_workers(void **state) {
    (void)state;
    Model model = {loses_waits, {1}, 50};
    Reduced reduced = reduce_on(&model, "");
    assert_int_equal(model.workers, 2);
    program_free(&reduced.program);
}

static void an_interruption_leaves_nothing_unconfirmed(void **state) {
    (void)state;
    Model model = {loses_fills, {1}, 1, .ends_after = 35};
    Reduced reduced = reduce_on(&model, "");
    assert_false(reduced.result.changed || reduced.result.finished);
    assert_int_equal(reduced.program.step_count, 11);
    assert_int_equal(reduced.result.after.runs, reduced.result.before.runs);
    program_free(&reduced.program);
}

#define BRIEF_SECONDS 0.5

/* As when loading a kernel outlasts the stall that a race needs. */
static const char *starts_slowly(Model *model, const Program *program) {
    (void)program;
    if (model->runs)
        return LOST_FILL;
    clock_sleep(BRIEF_SECONDS);
    return NULL;
}

static void a_slow_start_leaves_time_to_measure(void **state) {
    (void)state;
    Description description = {capabilities_unlimited()};
    MinimizeOptions options = {.description = &description, .seconds = BRIEF_SECONDS};
    Program program = legal_program(program_text);
    JobRunner job_runner = {run, &(Model){starts_slowly}};
    Minimized measured;
    reduce_measure(&program, &(Finding){0}, &job_runner, &options, &measured);
    assert_true(measured.after.failures > 0);
    program_free(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_start_leaves_time_to_measure),
        cmocka_unit_test(retries_are_sized_from_the_rate),
        cmocka_unit_test(a_race_gets_the_stall_that_makes_it_certain),
        cmocka_unit_test(it_keeps_to_its_bug),
        cmocka_unit_test(another_bug_is_no_substitute),
        cmocka_unit_test(the_result_owes_nothing_to_earlier_candidates),
        cmocka_unit_test(a_bug_of_the_first_run_gets_fresh_workers),
        cmocka_unit_test(other_bugs_need_only_two_workers),
        cmocka_unit_test(an_interruption_leaves_nothing_unconfirmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
