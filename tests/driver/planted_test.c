/* The self-test's table, its effects on calls that only NVIDIA's driver has, and how it judges
 * findings and cases. The calls end in a mock. */
#include "driver/backend/backend.h"
#include "stress/selftest/cases.h"
#include "stress/selftest/match_finding.h"
#include "tests/unit/support.h"

#include <dlfcn.h>

#if HAVE_CUDA
#include "driver/cuda/egl_calls.h"
#endif
#include "program/frames.h"

static InjectionLog injections;

/* A program under a fault. */
static struct {
    Program program;
    Plan plan;
    Breadcrumb breadcrumb;
    Dispatch dispatch;
    Planter planter;
} bench;

static const Fault *fault_named(const char *name) {
    const Fault *fault = fault_find(name, strlen(name));
    EXPECT(fault, "there is no fault %s", name);
    return fault;
}

static void plant(const char *name, const char *body) {
    plan_free(&bench.plan);
    program_free(&bench.program);
    bench.program = legal_program(body);
    plan_build(&bench.plan, &bench.program, CHECK_STEP);
    bench.dispatch = (Dispatch){&bench.breadcrumb};
    bench.planter = (Planter){fault_named(name), &injections};
    injections.fired = 0;
    planter_attach(&bench.planter, &bench.dispatch);
    planter_watch(&bench.planter, &bench.plan);
}

static void call_on_line(uint32_t line, const Call *call, Word *arguments) {
    dispatch_move(&bench.dispatch, PHASE_STEPS, operation_on_line(&bench.plan, line));
    dispatch_pass(&bench.dispatch, call, arguments);
}

static Word do_nothing(const Word *arguments __attribute__((unused))) {
    return 0;
}

static Call pretend(const char *name, Word (*invoke)(const Word *)) {
    Call call = {.invoke = invoke};
    string_copy_plain(call.name, sizeof call.name, name);
    return call;
}

static void table_is_broad(void **state __attribute__((unused))) {
    BridgeSet covered = 0;
    size_t ordering = 0;
    for (const Fault *fault = faults; fault < faults + fault_count; fault++) {
        EXPECT(fault_named(fault->name) == fault, "%s is listed twice", fault->name);
        covered |= 1U << fault->bridge;
        ordering += fault->harm == HARM_ORDER;
    }
    assert_true(fault_count >= 50 && ordering * 5 >= fault_count * 2);
    assert_int_equal(covered, ALL_BRIDGES);
}

static void expect_call(const Fault *fault, const char *name) {
    char *symbol = string_format("info_%s", name);
    const Call *call = dlsym(RTLD_DEFAULT, symbol);
    free(symbol);
#if !HAVE_CUDA
    if (strncmp(name, "cu", 2) == 0)
        return;
#endif
    EXPECT(call, "%s: no call table has %s", fault->name, name);
    const char *type = call->argument_types;
    for (size_t i = 0; i < fault->argument && type; i++)
        type = strchr(type + 1, ',');
    EXPECT(type, "%s: %s has too few arguments", fault->name, name);
    type += strspn(type, ", ");
    bool takes_stream = strncmp(type, "CUstream", strlen("CUstream")) == 0;
    bool moves_stream =
        fault->harm == HARM_ORDER && *name == 'c' && name[1] == 'u' && fault->argument;
    EXPECT(!moves_stream || takes_stream, "%s: that argument of %s is no stream", fault->name,
           name);
}

static void every_call_is_in_a_table(void **state __attribute__((unused))) {
    /* This links every table in. */
    assert_non_null(bridge_backends[BRIDGE_OPAQUE_FD]);
    for (const Fault *fault = faults; fault < faults + fault_count; fault++) {
        for (size_t i = 0; i < FAULT_CALLS && fault->calls[i]; i++)
            expect_call(fault, fault->calls[i]);
        for (size_t i = 0; !*fault->calls && i < FAULT_ACTIONS && fault->actions[i]; i++)
            expect_call(fault, actions[fault->actions[i]].call);
    }
}

static bool note_chance(Injection *injection __attribute__((unused))) {
    return true;
}

static void directed_programs_are_legal_and_reach_their_faults(void **state
                                                               __attribute__((unused))) {
    for (const Fault *fault = faults; fault < faults + fault_count; fault++) {
        Capabilities all = capabilities_restrict(capabilities_unlimited(), 1U << fault->bridge);
        Program program;
        Error error;
        Plan plan;
        EXPECT(fault_directed(fault, &all, &program, &error), "%s: line %u: %s", fault->name,
               error.line, error.message);
        plan_build(&plan, &program, program.check);
        Fault harmless = *fault;
        harmless.effect = note_chance;
        harmless.invalid = false;
        bench.dispatch = (Dispatch){&bench.breadcrumb};
        bench.planter = (Planter){&harmless, &injections, .certain = true, .in_driver = 1};
        injections.fired = 0;
        planter_attach(&bench.planter, &bench.dispatch);
        planter_watch(&bench.planter, &plan);
        for (uint32_t time = 0; time < plan.count; time++) {
            Call call = pretend(*fault->calls ? *fault->calls : plan_call(&plan, time), do_nothing);
            dispatch_move(&bench.dispatch, PHASE_STEPS, time);
            dispatch_pass(&bench.dispatch, &call, (Word[MAX_ARGUMENTS]){0});
        }
        EXPECT(injections.fired, "%s has no chance in its directed program", fault->name);
        plan_free(&plan);
        program_free(&program);
        if (fault->instead) {
            program = legal_program(fault->instead);
            program_free(&program);
        }
    }
}

static void a_write_stays_in_its_object(void **state __attribute__((unused))) {
    Call clear = pretend("cuMemsetD32Async", do_nothing);
    Word inside[] = {0, 0, 15};
    Word at_end[] = {0, 0, 15};
    plant("cuda-clear-overlong", "buffer b 66\n"
                                 "cu0 fill b[0:60] via=clear\n"
                                 "cu0 fill b[4:64] via=clear\n");
    call_on_line(3, &clear, inside);
    call_on_line(4, &clear, at_end);
    assert_int_equal(inside[2], 16);
    assert_int_equal(at_end[2], 15);
    assert_true(injection_log_has(&injections, false, 0) &&
                !injection_log_has(&injections, false, 1));
}

static void only_steps_get_faults(void **state __attribute__((unused))) {
    Call wait = pretend("cuStreamSynchronize", do_nothing);
    plant("cuda-stream-wait-early", "buffer b 64\ncu0 finish\n");
    dispatch_move(&bench.dispatch, PHASE_DRAIN, 0);
    dispatch_pass(&bench.dispatch, &wait, (Word[]){0});
    assert_int_equal(injections.fired, 0);
    call_on_line(3, &wait, (Word[]){0});
    assert_int_equal(injections.fired, 1);
}

static void a_semaphore_that_is_used_twice_keeps_its_order(void **state __attribute__((unused))) {
    Call wait = pretend("cuWaitExternalSemaphoresAsync", do_nothing);
    for (unsigned rounds = 1; rounds <= 2; rounds++) {
        char *body = string_format("buffer b 64 bridge=opaque-fd on=gl0,cu0\n"
                                   "repeat %u\n"
                                   "gl0 signal there via=semaphore list=b\n"
                                   "cu0 wait there\n"
                                   "cu0 signal back via=semaphore\n"
                                   "gl0 wait back list=b\n"
                                   "done\n",
                                   rounds);
        plant("cuda-semaphore-wait-dropped", body);
        call_on_line(5, &wait, (Word[4]){0});
        assert_int_equal(injections.fired, rounds == 1);
        free(body);
    }
}

static void no_fault_waits_for_an_event_that_comes_later(void **state __attribute__((unused))) {
    Call copy = pretend("clEnqueueCopyBuffer", do_nothing);
    plant("cl-copy-on-wrong-queue", "buffer b 64\ncl0 copy b[0:4] -> b[4:8] churn=late-event\n");
    call_on_line(3, &copy, (Word[MAX_ARGUMENTS]){0});
    assert_true(injections.fired == 0 && !injection_log_has(&injections, false, 0));
}

static bool expect_mark(Injection *injection __attribute__((unused))) {
    assert_true(injection_log_has(&injections, false, 0));
    return true;
}

static void a_hang_in_the_effect_is_not_unrelated(void **state __attribute__((unused))) {
    Call wait = pretend("cuStreamSynchronize", do_nothing);
    plant("cuda-stream-wait-early", "buffer b 64\ncu0 finish\n");
    Fault watching = *bench.planter.fault;
    watching.effect = expect_mark;
    bench.planter.fault = &watching;
    call_on_line(3, &wait, (Word[]){0});
    assert_int_equal(injections.fired, 1);
}

#if HAVE_CUDA
static CUeglFrame presented[4];
static size_t present_count;

static Word note_frame(const Word *arguments) {
    presented[present_count++] = *(const CUeglFrame *)arguments[1];
    return 0;
}

/* Its planes are at the addresses that follow ten times its line. */
static void present_on_line(uint32_t line) {
    Call present = pretend("cuEGLStreamProducerPresentFrame", note_frame);
    CUeglFrame frame = {.planeCount = stream_planes(bench.program.streams)};
    for (uintptr_t plane = 0; plane < frame.planeCount; plane++)
        frame.frame.pPitch[plane] = (void *)((uintptr_t)line * 10 + plane);
    call_on_line(line, &present, (Word[]){0, (Word)&frame, 0});
}

#define TWO_PRESENTS                                                                               \
    "stream s yuv420 8x8 memory=pitch fifo=2 from=cu0 to=cu1\nframe f s\nframe g s\n"              \
    "cu0 release f via=present\ncu0 release g via=present\n"

static void frames_and_planes_change_places(void **state __attribute__((unused))) {
    static const struct {
        const char *fault, *body;
        uintptr_t first, second, first_u;
    } cases[] = {
        {"frames-out-of-order", TWO_PRESENTS, 60, 50, 61},
        {"frames-out-of-order",
         TWO_PRESENTS "cu1 acquire f\ncu1 release f\ncu1 acquire g\ncu1 release g\n"
                      "cu0 acquire f via=return\n",
         50, 60, 51},
        {"frame-planes-swapped", TWO_PRESENTS, 50, 60, 52},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        present_count = 0;
        plant(cases[i].fault, cases[i].body);
        present_on_line(5);
        present_on_line(6);
        assert_int_equal(present_count, 2);
        assert_int_equal(presented[0].frame.pPitch[0], cases[i].first);
        assert_int_equal(presented[1].frame.pPitch[0], cases[i].second);
        assert_int_equal(presented[0].frame.pPitch[1], cases[i].first_u);
    }
}
#else
static void frames_and_planes_change_places(void **state __attribute__((unused))) {
    print_message("# this build has no CUDA Toolkit\n");
    skip();
}
#endif

static void a_finding_must_fit(void **state __attribute__((unused))) {
    static const struct {
        Finding finding;
        Match match;
    } cases[] = {
        {{FINDING_MISMATCH, .step = 4, .other_step = 1, .wait_step = 2, .race = true}, MATCH_STEP},
        {{FINDING_MISMATCH, .step = 4, .other_step = 1, .wait_step = 3, .race = true},
         MATCH_HAZARD},
        {{FINDING_MISMATCH, .step = 5, .other_step = 4, .race = true}, MATCH_ELSEWHERE},
        {{FINDING_MISMATCH, .step = 4, .other_step = 1}, MATCH_ELSEWHERE},
        {{FINDING_CRASH, .step = 2}, MATCH_ELSEWHERE},
        {{FINDING_MISMATCH, .step = 2, .serial = true}, MATCH_UNRELATED},
    };
    Call wait = pretend("cuStreamSynchronize", do_nothing);
    plant("cuda-stream-wait-early",
          "buffer b 64\ncu0 fill b\ncu0 finish\ncu1 finish\ncu1 check b\ncu1 fill b\n");
    assert_int_equal(
        match_judge(bench.planter.fault, &injections, &cases[0].finding, &bench.program),
        MATCH_UNRELATED);
    call_on_line(4, &wait, (Word[]){0});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Match match =
            match_judge(bench.planter.fault, &injections, &cases[i].finding, &bench.program);
        EXPECT(match == cases[i].match, "case %zu is judged %s", i, match_names[match]);
    }
}

static void two_faults_keep_their_own_logs(void **state __attribute__((unused))) {
    static InjectionLog second_log;
    static Planter second;
    Call copy = pretend("cuMemcpyDtoDAsync", do_nothing);
    Word within[] = {0, 0, 64};
    Word large[] = {0, 0, 100000};
    plant("cuda-copy-within-short", "buffer a 100000\nbuffer b 100000\n"
                                    "cu0 copy a[0:64] -> a[64:128]\ncu0 copy a -> b\n");
    second = (Planter){fault_named("cuda-large-copy-short"), &second_log};
    bench.planter.next = &second;
    planter_attach(&bench.planter, &bench.dispatch);
    planter_watch(&bench.planter, &bench.plan);
    call_on_line(4, &copy, within);
    call_on_line(5, &copy, large);
    assert_true(within[2] == 63 && large[2] == 99999);
    for (size_t step = 0; step < 2; step++) {
        assert_int_equal(injection_log_has(&injections, false, step), step == 0);
        assert_int_equal(injection_log_has(&second_log, false, step), step == 1);
    }
}

static void only_the_invalid_call_is_accepted(void **state __attribute__((unused))) {
    Call map = pretend("clEnqueueMapImage", do_nothing);
    int status = -1;
    map.count = 1;
    plant("cl-map-passes-any-image",
          "image t rgba8ui 2d 4x4 on=cl0\ncl0 fill t via=map breach=target-x\n");
    call_on_line(3, &map, (Word[]){(Word)&status});
    assert_int_equal(status, -1);
    bench.dispatch.refusal = &(Refusal){"breach", "target-x", "CL_INVALID_VALUE"};
    call_on_line(3, &map, (Word[]){(Word)&status});
    assert_int_equal(status, 0);
}

static void cases_are_whole(void **state __attribute__((unused))) {
    for (const Case *which = cases; which < cases + case_count; which++) {
        bool is_spread = which->kind == CASE_SPREAD;
        EXPECT(!fault_find(which->name, strlen(which->name)), "%s is a fault too", which->name);
        EXPECT(case_fault(which, 0) && !case_fault(which, 1) == is_spread &&
                   !*which->programs != is_spread,
               "%s lacks what its kind needs", which->name);
        EXPECT(is_spread ||
                   (case_fault(which, 1)->bridge == case_bridge(which) &&
                    case_fault(which, 1)->harm == case_fault(which, 0)->harm &&
                    strcmp(*case_fault(which, 1)->calls, *case_fault(which, 0)->calls) == 0),
               "the faults of %s do not look alike", which->name);
        for (size_t i = 0; i < CASE_PROGRAMS && which->programs[i]; i++) {
            Program program = legal_program(which->programs[i]);
            program_free(&program);
        }
    }
}

static void each_mistake_is_named(void **state __attribute__((unused))) {
    enum { FIRST = 1, SECOND = 2, BOTH = 3 };
    static const struct {
        CaseKind kind;
        CaseFinding findings[3];
        unsigned fuzzed, mistakes;
    } outcomes[] = {
        {CASE_HIDDEN, {{"a", true, FIRST}, {"b", false, SECOND}}, SECOND, 0},
        {CASE_HIDDEN, {{"a", true, BOTH}}, SECOND, 1U << MISTAKE_KNOWN},
        {CASE_HIDDEN,
         {{"a", true, FIRST}, {"b", false, SECOND}, {"c", false, FIRST}},
         BOTH,
         1U << MISTAKE_SPLIT},
        {CASE_PAIR, {{"a", false, FIRST}, {"b", false, SECOND}}, BOTH, 0},
        {CASE_PAIR, {{"a", false, FIRST}, {"b", false, SECOND}}, FIRST, 1U << MISTAKE_MISSED},
        {CASE_PAIR, {{"a", true, FIRST}, {"b", false, SECOND}}, BOTH, 1U << MISTAKE_KNOWN},
        {CASE_PAIR, {{"a", false, BOTH}}, BOTH, 1U << MISTAKE_MERGED},
        {CASE_SPREAD, {{"a", false, FIRST}}, FIRST, 0},
        {CASE_SPREAD, {{"a", false, FIRST}, {"b", false, FIRST}}, FIRST, 1U << MISTAKE_SPLIT},
    };
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        const Case *which = cases;
        while (which->kind != outcomes[i].kind)
            which++;
        unsigned mistakes = case_judge(which, outcomes[i].findings, COUNT_OF(outcomes[i].findings),
                                       outcomes[i].fuzzed);
        EXPECT(mistakes == outcomes[i].mistakes, "outcome %zu has the mistakes %#x", i, mistakes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_is_broad),
        cmocka_unit_test(every_call_is_in_a_table),
        cmocka_unit_test(directed_programs_are_legal_and_reach_their_faults),
        cmocka_unit_test(a_write_stays_in_its_object),
        cmocka_unit_test(only_steps_get_faults),
        cmocka_unit_test(a_semaphore_that_is_used_twice_keeps_its_order),
        cmocka_unit_test(no_fault_waits_for_an_event_that_comes_later),
        cmocka_unit_test(a_hang_in_the_effect_is_not_unrelated),
        cmocka_unit_test(frames_and_planes_change_places),
        cmocka_unit_test(a_finding_must_fit),
        cmocka_unit_test(two_faults_keep_their_own_logs),
        cmocka_unit_test(only_the_invalid_call_is_accepted),
        cmocka_unit_test(cases_are_whole),
        cmocka_unit_test(each_mistake_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
