/* Wide programs: how chains are merged, what a campaign's are like, and how its time is shared. */
#include "generator/coverage/features.h"
#include "generator/filter/chains.h"
#include "generator/generate.h"
#include "generator/wide.h"
#include "oracle/legality/legality.h"
#include "runner/ipc/time_shares.h"
#include "tests/unit/support.h"
#include "triage/minimize/passes.h"

enum { WIDTH = 16 };

static const char round_trips[] = "buffer b 64 bridge=cuda-gl\n"
                                  "repeat 2\n"
                                  "gl0 fill b seed=1\n"
                                  "cu0 acquire b\n"
                                  "cu0 launch add b k=1\n"
                                  "cu0 release b\n"
                                  "done\n";

static Wide merge_copies(const char *body, size_t count) {
    Capabilities capabilities = capabilities_unlimited();
    Program *chains = memory_zeroed(count, sizeof *chains);
    Program chain = legal_program(body);
    Wide wide;
    for (size_t i = 0; i < count; i++)
        chains[i] = chain;
    bool is_merged = wide_merge(chains, count, &capabilities, &wide);
    assert_int_equal(is_merged, wide.width > 1);
    program_free(&chain);
    free(chains);
    return wide;
}

static size_t count_switches(const Program *program) {
    size_t count = 0;
    for (size_t i = 1; i < program->step_count; i++)
        count += actions[program->steps[i].action].api != actions[program->steps[i - 1].action].api;
    return count;
}

static size_t count_handoffs(const Program *program) {
    Plan plan;
    plan_build(&plan, program, program->check);
    size_t count = features_collect(&plan, NULL);
    plan_free(&plan);
    return count;
}

static void the_hand_offs_of_all_chains_coincide(void **state __attribute__((unused))) {
    Wide wide = merge_copies(round_trips, WIDTH);
    assert_int_equal(wide.width, WIDTH);
    assert_int_equal(wide.program.timeline_count, 3);
    assert_int_equal(count_switches(&wide.program), 3);
    assert_int_equal(count_handoffs(&wide.program), 2 * WIDTH);
    for (size_t i = 0; i < wide.program.step_count; i++)
        assert_int_equal(wide.program.steps[i].target.object, wide.chain[i]);
    wide_free(&wide);
}

static void in_a_turn_all_acquires_come_first_and_all_blocking_calls_last(void **state
                                                                          __attribute__((unused))) {
    static const Verb verbs[] = {VERB_ACQUIRE, VERB_FILL, VERB_RELEASE, VERB_FINISH};
    Wide wide = merge_copies(
        "buffer b 64 bridge=cuda-gl\ncu0 acquire b\ncu0 fill b\ncu0 release b\ncu0 finish\n",
        WIDTH);
    assert_int_equal(wide.program.step_count, COUNT_OF(verbs) * WIDTH);
    for (size_t i = 0; i < wide.program.step_count; i++)
        assert_int_equal(actions[wide.program.steps[i].action].verb, verbs[i / WIDTH]);
    wide_free(&wide);
}

/* Or stale bytes of one round, or those of another chain, would pass. */
static void no_two_fills_write_the_same_data(void **state __attribute__((unused))) {
    Wide wide = merge_copies(round_trips, WIDTH);
    const Step *steps = wide.program.steps;
    size_t fills = 0;
    for (size_t i = 0; i < wide.program.step_count; i++) {
        fills += actions[steps[i].action].verb == VERB_FILL;
        for (size_t j = 0; j < i && actions[steps[i].action].verb == VERB_FILL; j++)
            assert_true(steps[j].action != steps[i].action || steps[j].amount != steps[i].amount);
    }
    assert_int_equal(fills, 2 * WIDTH);
    wide_free(&wide);
}

static void nothing_comes_between_a_stall_and_its_consumer(void **state __attribute__((unused))) {
    Wide wide =
        merge_copies("buffer b 64 bridge=cl-host\ncl0 acquire b\ncl0 stall 1ms\ncl0 fill b\n"
                     "cl0 release b\ncl0 finish\ngl0 check b\n",
                     3);
    assert_int_equal(wide.program.step_count, 6 + 2 * 5);
    assert_memory_equal(wide.chain, ((uint8_t[]){0, 1, 2, 0, 0, 0, 0, 0, 1}), 9);
    wide_free(&wide);
}

static void what_cannot_be_merged_is_left_out(void **state __attribute__((unused))) {
    Wide wide = merge_copies("buffer a 8\nbuffer b 8\nbuffer c 8\ngl0 copy a -> b\ngl0 fill c\n",
                             MAX_WIDTH);
    assert_int_equal(wide.width, MAX_OBJECTS / 3);
    wide_free(&wide);
    assert_int_equal(merge_copies("buffer b 8\ngl0 fill b thread=1\n", 2).width, 0);
    assert_int_equal(merge_copies("check sync\nbuffer b 8\ngl0 fill b\n", 2).width, 0);
    assert_int_equal(merge_copies(round_trips, 1).width, 0);
}

static void any_programs_merge_into_a_runnable_one(void **state __attribute__((unused))) {
    size_t chains_merged = 0;
    for (size_t i = 0; i < 4 * (size_t)DEVICE_COUNT; i++) {
        ModelDevice device = device_number(i % DEVICE_COUNT);
        Program chains[WIDTH / 2];
        Wide wide;
        for (size_t j = 0; j < COUNT_OF(chains); j++)
            generate_from_seed(i * WIDTH + j, &device.capabilities, &chains[j]);
        if (wide_merge(chains, COUNT_OF(chains), &device.capabilities, &wide))
            expect_runnable(&wide.program, &device);
        chains_merged += wide.width;
        wide_free(&wide);
        for (size_t j = 0; j < COUNT_OF(chains); j++)
            program_free(&chains[j]);
    }
    assert_true(chains_merged > 4 * (size_t)DEVICE_COUNT);
}

static void a_generated_one_is_runnable_and_witnessed(void **state __attribute__((unused))) {
    static const Filter all;
    for (size_t i = 0; i < DEVICE_COUNT; i++) {
        ModelDevice device = device_number(i);
        Program program;
        bool is_made = chains_generate((Attempt){&device.capabilities, &(Random){i}, &all}, NULL,
                                       WIDTH, &program);
        EXPECT(is_made == ((device.capabilities.bridges & ~bridges_with(SHARING_FRAMES)) != 0),
               "%s", device.name);
        if (!is_made)
            continue;
        expect_runnable(&program, &device);
        assert_int_equal(program.check, CHECK_STEP);
        EXPECT(count_handoffs(&program) >= 4 * (size_t)WIDTH, "%s has %zu hand-offs", device.name,
               count_handoffs(&program));
        program_free(&program);
    }
}

static void a_stalled_loop_stalls_in_every_round(void **state __attribute__((unused))) {
    static const Filter all;
    Capabilities capabilities = capabilities_restrict(capabilities_unlimited(), ONLY(CUDA_GL));
    for (uint64_t seed = 0; seed < 8; seed++) {
        Program loop;
        Plan plan;
        size_t stalls = 0;
        assert_true(chains_generate_stalled_loop((Attempt){&capabilities, &(Random){seed}, &all},
                                                 NULL, &loop));
        assert_true(legality_holds(&loop));
        plan_build(&plan, &loop, loop.check);
        for (size_t i = 0; i < plan.count; i++)
            stalls += actions[plan.operations[i].step.action].verb == VERB_STALL;
        EXPECT(stalls >= 8 && plan.checked_count >= 8, "seed %d has %zu stalls", (int)seed, stalls);
        plan_free(&plan);
        program_free(&loop);
    }
}

/* Few chains have both steps of the second trigger, and most wide programs would. */
static void a_generated_one_has_no_trigger(void **state __attribute__((unused))) {
    static const char *const texts[] = {"clEnqueueFillBuffer",
                                        "glClearTexSubImage then clEnqueueCopyBuffer"};
    static const Filter all;
    static Triggers avoided;
    Capabilities capabilities = capabilities_restrict(capabilities_unlimited(), ONLY(CL_GL));
    size_t with[COUNT_OF(texts)] = {0};
    size_t made = 0;
    for (avoided.count = 0; avoided.count < COUNT_OF(texts); avoided.count++)
        assert_true(trigger_parse(texts[avoided.count], &avoided.items[avoided.count], NULL));
    for (uint64_t seed = 0; seed < 12; seed++) {
        Attempt attempt = {&capabilities, &(Random){seed}, &all, seed % 2 ? &avoided : NULL};
        Program program;
        if (!chains_generate(attempt, NULL, WIDTH, &program))
            continue;
        made += attempt.avoided != NULL;
        for (size_t i = 0; i < avoided.count; i++) {
            bool has = trigger_is_in(&avoided.items[i], &program);
            EXPECT(!has || !attempt.avoided, "seed %d has %s", (int)seed,
                   i ? "the pair" : "the call");
            with[i] += has;
        }
        program_free(&program);
    }
    assert_true(with[0] && with[1] && made > 3);
}

static ShrinkAnswer take_first_with_two_launches(void *objects, const Program *candidate) {
    size_t launches = 0;
    for (size_t i = 0; i < candidate->step_count; i++)
        launches += actions[candidate->steps[i].action].verb == VERB_LAUNCH;
    if (launches < 2)
        return SHRINK_REFUSE;
    *(size_t *)objects = candidate->object_count;
    return SHRINK_STOP;
}

/* The failure needs a step that comes after the suspect, so no bolder cut will do. */
static void shrinking_cuts_to_the_chain_that_failed(void **state __attribute__((unused))) {
    Capabilities capabilities = capabilities_unlimited();
    Wide wide = merge_copies(round_trips, WIDTH);
    size_t objects = 0;
    uint32_t suspect = 0;
    while (wide.chain[suspect] != 5 || wide.program.steps[suspect].action != CUDA_LAUNCH_BUFFER)
        suspect++;
    shrink(&wide.program,
           &(ShrinkOptions){take_first_with_two_launches, &objects, &capabilities, {suspect + 1}});
    assert_int_equal(objects, 1);
    wide_free(&wide);
}

enum { ODD_CONSTANT = 68 };

/* Needs all of one chain, and has patience only for halving sixteen. */
static ShrinkAnswer needs_the_odd_chain(void *candidates, const Program *candidate) {
    size_t launches = 0;
    for (size_t i = 0; i < candidate->step_count; i++)
        launches += candidate->steps[i].action == CUDA_LAUNCH_BUFFER &&
                    candidate->steps[i].amount == ODD_CONSTANT;
    return ++*(size_t *)candidates > 8 ? SHRINK_STOP
           : launches == 40            ? SHRINK_ACCEPT
                                       : SHRINK_REFUSE;
}

static void with_no_suspect_shrinking_halves_the_chains(void **state __attribute__((unused))) {
    Capabilities capabilities = capabilities_unlimited();
    Wide wide =
        merge_copies("buffer b 64 bridge=cuda-gl\nrepeat 40\ngl0 fill b seed=1\ncu0 acquire b\n"
                     "cu0 launch add b k=1\ncu0 release b\ndone\n",
                     WIDTH);
    size_t candidates = 0;
    for (size_t i = 0; i < wide.program.step_count; i++)
        if (wide.chain[i] == 5 && wide.program.steps[i].action == CUDA_LAUNCH_BUFFER)
            wide.program.steps[i].amount = ODD_CONSTANT;
    shrink(&wide.program, &(ShrinkOptions){needs_the_odd_chain, &candidates, &capabilities});
    assert_int_equal(wide.program.object_count, 1);
    wide_free(&wide);
}

static void each_kind_of_program_gets_its_share(void **state __attribute__((unused))) {
    const double costs[SHARE_COUNT] = {
        [SHARE_NARROW] = 1, [SHARE_WIDE] = 50, [SHARE_LOOP] = 9, [SHARE_CORPUS] = 2};
    TimeShares shares = {0};
    double spent[SHARE_COUNT] = {0};
    for (int i = 0; i < 5000; i++) {
        assert_int_equal(time_shares_next(&shares, 1U << SHARE_NARROW), SHARE_NARROW);
        time_shares_charge(&shares, SHARE_NARROW, 1);
    }
    for (int i = 0; i < 5000; i++) {
        Share share = time_shares_next(&shares, (1U << SHARE_COUNT) - 1);
        time_shares_charge(&shares, share, costs[share]);
        spent[share] += costs[share];
    }
    assert_float_equal(spent[SHARE_WIDE] / spent[SHARE_NARROW], 1.125, 0.05);
    assert_float_equal(spent[SHARE_LOOP] / spent[SHARE_NARROW], 0.125, 0.02);
    assert_float_equal(spent[SHARE_CORPUS] / spent[SHARE_NARROW], 0.5, 0.05);
}

static void a_slow_bridge_starves_no_other(void **state __attribute__((unused))) {
    const BridgeSet usable = ONLY(CL_GL) | ONLY(CUDA_GL) | ONLY(GL_GL) | ONLY(CL_HOST);
    TimeShares shares = {0};
    Random random = {1};
    double total = 0;
    for (int i = 0; i < 20000; i++) {
        Bridge bridge = random_bit(&random, usable & ~time_shares_overdrawn(&shares));
        double seconds = bridge == BRIDGE_CL_GL ? 0.2 : 0.002;
        time_shares_charge_bridges(&shares, 1U << bridge, seconds);
        total += seconds;
    }
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(usable, bridge))
            assert_float_equal(shares.seconds_with[bridge] / total, 0.25, 0.08);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hand_offs_of_all_chains_coincide),
        cmocka_unit_test(in_a_turn_all_acquires_come_first_and_all_blocking_calls_last),
        cmocka_unit_test(no_two_fills_write_the_same_data),
        cmocka_unit_test(nothing_comes_between_a_stall_and_its_consumer),
        cmocka_unit_test(what_cannot_be_merged_is_left_out),
        cmocka_unit_test(any_programs_merge_into_a_runnable_one),
        cmocka_unit_test(a_generated_one_is_runnable_and_witnessed),
        cmocka_unit_test(a_stalled_loop_stalls_in_every_round),
        cmocka_unit_test(a_generated_one_has_no_trigger),
        cmocka_unit_test(shrinking_cuts_to_the_chain_that_failed),
        cmocka_unit_test(with_no_suspect_shrinking_halves_the_chains),
        cmocka_unit_test(each_kind_of_program_gets_its_share),
        cmocka_unit_test(a_slow_bridge_starves_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
