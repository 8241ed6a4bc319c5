#include "stress/soak/workloads.h"

#include "base/dir.h"
#include "base/status.h"
#include "finding/input.h"
#include "generator/filter/chains.h"
#include "generator/filter/cure.h"
#include "generator/filter/strategy.h"
#include "generator/ping_pong.h"

#include <stdlib.h>

/* The sizes make each turn take some tenths of a second. */
enum { CPU_WIDTH = 32, PING_PONG_ROUNDS = 127, THREAD_ROUNDS = 31 };
/* Writing and comparing two frames on the host costs as much as a hundred of a GPU's rounds. */
enum { GPU_FRAME_ROUNDS = 511, CPU_FRAME_ROUNDS = 3 };
/* Only cuda-gl never makes the host wait. A round on a GPU's other bridges can take far longer. */
enum { WAITING_BITS = 3 };
enum { CHURN_PROGRAMS = 16, CHURN_WIDTH = 8, CHURN_SIZE_BITS = 18 };
enum { GENERATED_PROGRAMS = 64, WIDE_ONE_IN = 32, FILTER_TRIES = 512 };
enum { PRESSURE_PART_SIZE = 1 << 30, LEAST_PRESSURE_WIDTH = 4, MOST_PRESSURE_WIDTH = 8 };

static const Capabilities *capabilities_of(const Runner *runner) {
    return &runner->device.description.capabilities;
}

/* Takes the program over. */
static TestCase *prepare(Program *program, uint64_t salt) {
    program->has_salt = true;
    program->salt = salt;
    return test_case_new(program);
}

static TestCase *prepare_ping_pong(PingPong ping_pong, const Runner *runner, uint64_t salt) {
    Program program;
    return ping_pong_build(ping_pong, capabilities_of(runner), &program) ? prepare(&program, salt)
                                                                         : NULL;
}

static PingPong fixed_ping_pong(SoakWorkload workload, const SoakOrder *order,
                                const Runner *runner) {
    bool on_cpu = runner->device.description.drivers[API_GL].device.software;
    uint32_t usual_width = on_cpu ? CPU_WIDTH : MAX_PING_PONG_WIDTH;
    unsigned fewer = on_cpu || workload.bridge == BRIDGE_CUDA_GL ? 0 : WAITING_BITS;
    if (workload.workload == WORKLOAD_PING_PONG)
        return (PingPong){workload.bridge, order->width ? order->width : usual_width,
                          SMALL_PING_PONG_SIZE, PING_PONG_ROUNDS >> fewer};
    if (workload.workload == WORKLOAD_FRAMES)
        return (PingPong){workload.bridge, 1, FRAME_PING_PONG_SIZE,
                          on_cpu ? CPU_FRAME_ROUNDS : GPU_FRAME_ROUNDS >> fewer, .images = true};
    return (PingPong){workload.bridge, 2, SMALL_PING_PONG_SIZE, THREAD_ROUNDS, MAX_THREADS};
}

static bool can_ping_pong(Bridge bridge, const Runner *runner) {
    Program program;
    bool can = ping_pong_build((PingPong){bridge, 1, SMALL_PING_PONG_SIZE, 1},
                               capabilities_of(runner), &program);
    if (can)
        program_free(&program);
    return can;
}

/* A stream has only its two frames. */
static BridgeSet bridges_for_pressure(const SharedState *ipc, const Runner *runner) {
    BridgeSet usable =
        ipc->soak.order.bridges & capabilities_of(runner)->bridges & ~bridges_with(SHARING_FRAMES);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(usable, bridge) && !can_ping_pong(bridge, runner))
            usable &= ~(1U << bridge);
    return usable;
}

static void add_ping_pongs(SoakWorkloads *workloads, SoakWorkload workload, SharedState *ipc,
                           Runner *runner) {
    if (workload.workload == WORKLOAD_PRESSURE) {
        /* One turn serves all the bridges. */
        BridgeSet pressed = bridges_for_pressure(ipc, runner);
        if (pressed && workload.bridge == (Bridge)__builtin_ctz(pressed))
            LIST_ADD(*workloads, workload);
        return;
    }
    if (workload.workload == WORKLOAD_CHURN) {
        if (can_ping_pong(workload.bridge, runner))
            LIST_ADD(*workloads, workload);
        return;
    }
    workload.fixed =
        prepare_ping_pong(fixed_ping_pong(workload, &ipc->soak.order, runner), runner, 0);
    if (workload.fixed) {
        runner_keep_objects(runner, workload.fixed);
        cure_misreads(&workload.fixed->program,
                      guidance_avoided(&ipc->campaign.guidance, NULL, NULL));
        LIST_ADD(*workloads, workload);
    }
}

static void add_given(SoakWorkloads *workloads, SharedState *ipc, Runner *runner) {
    char *folder = string_format("%s/" SOAK_GIVEN, ipc->campaign.workspace);
    Names names = dir_list(folder, "*.fp");
    for (size_t i = 0; i < MIN(names.count, MAX_GIVEN); i++) {
        char *path = string_format("%s/%s", folder, names.items[i]);
        Input input;
        if (!input_load(path, &input))
            fatal("the supervisor's copy of a program is damaged");
        SoakWorkload workload = {WORKLOAD_GIVEN, .fixed = prepare(&input.program, 0)};
        runner_keep_objects(runner, workload.fixed);
        LIST_ADD(*workloads, workload);
        input_free(&input);
        free(path);
    }
    names_free(&names);
    free(folder);
}

SoakWorkloads workloads_list(SharedState *ipc, Runner *runner) {
    const SoakOrder *order = &ipc->soak.order;
    BridgeSet usable = order->bridges & capabilities_of(runner)->bridges;
    SoakWorkloads workloads = {0};
    for (Workload workload = 0; workload < WORKLOAD_GENERATED; workload++)
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            if (order->workloads >> workload & 1U && bridge_set_has(usable, bridge))
                add_ping_pongs(&workloads, (SoakWorkload){workload, bridge}, ipc, runner);
    if (order->workloads >> WORKLOAD_GENERATED & 1U && usable)
        LIST_ADD(workloads, (SoakWorkload){WORKLOAD_GENERATED});
    if (order->workloads >> WORKLOAD_GIVEN & 1U)
        add_given(&workloads, ipc, runner);
    return workloads;
}

/* Frees the test case, which may be NULL. */
static void run_once(TestCase *test, const SharedState *ipc, TestCaseRunner *run) {
    if (test && !shared_is_over(ipc))
        run(test);
    if (test)
        test_case_free(test);
}

/* Each but the last keeps its objects until the last has run. */
static void run_on_top(const PingPong *ping_pongs, size_t count, const SharedState *ipc,
                       Runner *runner, Random *salts, TestCaseRunner *run) {
    LIST(TestCase *) held = {0};
    for (size_t i = 0; i < count && !shared_is_over(ipc); i++) {
        TestCase *test = prepare_ping_pong(ping_pongs[i], runner, random_next(salts));
        if (!test)
            continue;
        if (i + 1 < count)
            runner_keep_objects(runner, test);
        run(test);
        LIST_ADD(held, test);
    }
    while (held.count)
        test_case_free(held.items[--held.count]);
    free(held.items);
}

static void churn(Bridge bridge, SharedState *ipc, const Runner *runner, Seeds *seeds,
                  TestCaseRunner *run) {
    Random *random = &seeds->programs;
    for (size_t i = 0; i < CHURN_PROGRAMS && !shared_is_over(ipc); i++) {
        uint32_t most = 1U << random_between(random, 2, CHURN_SIZE_BITS);
        uint32_t width = random_between(random, 1, CHURN_WIDTH);
        uint32_t size = 4 * random_between(random, 1, most / 4);
        PingPong ping_pong = {bridge, width, size, 1, .images = random_one_in(random, 2)};
        run_once(prepare_ping_pong(ping_pong, runner, random_next(&seeds->salts)), ipc, run);
    }
}

/* The sizes differ from turn to turn, so that the driver's heap is cut up in new ways. */
static void apply_pressure(SharedState *ipc, Runner *runner, Seeds *seeds, TestCaseRunner *run) {
    Random *random = &seeds->programs;
    uint64_t cap = ipc->soak.order.pressure;
    BridgeSet pressed = bridges_for_pressure(ipc, runner);
    BridgeSet left = 0;
    size_t parts = MAX((cap + PRESSURE_PART_SIZE - 1) / PRESSURE_PART_SIZE,
                       (size_t)__builtin_popcount(pressed));
    PingPong *ping_pongs = memory_zeroed(parts, sizeof *ping_pongs);
    ipc->needed_memory = MAX(ipc->needed_memory, cap);
    for (size_t part = 0; part < parts; part++) {
        left = left ? left : pressed;
        Bridge bridge = random_bit(random, left);
        left &= ~(1U << bridge);
        uint32_t width = random_between(random, LEAST_PRESSURE_WIDTH, MOST_PRESSURE_WIDTH);
        /* A list of a semaphore holds only half as many pairs of images. */
        bool images = random_one_in(random, 2) && !bridge_is(bridge, SHARING_SEMAPHORES);
        uint32_t most = (uint32_t)(cap / parts / width / 2 / 4);
        ping_pongs[part] = (PingPong){
            bridge, width, 4 * random_between(random, most - most / 8, most), 1, .images = images};
    }
    run_on_top(ping_pongs, parts, ipc, runner, &seeds->salts, run);
    /* A driver may hold deleted objects until others take their place in its contexts. Small ones
     * do that, or the next turn's would come on top of the cap. */
    for (size_t part = 0; part < parts; part++)
        ping_pongs[part].size = SMALL_PING_PONG_SIZE;
    run_on_top(ping_pongs, parts, ipc, runner, &seeds->salts, run);
    free(ping_pongs);
}

static void generate(SharedState *ipc, const Runner *runner, Seeds *seeds, TestCaseRunner *run) {
    Guidance *guidance = &ipc->campaign.guidance;
    Triggers *avoided = memory_copy(guidance_avoided(guidance, NULL, NULL), sizeof *avoided);
    /* Here every program is measured for leaks. */
    for (Trigger *trigger = avoided->items; trigger < avoided->items + avoided->count; trigger++)
        for (Term *term = trigger->steps; term < trigger->steps + trigger->count; term++)
            term->attributes =
                attribute_set_without(term->attributes, ATTRIBUTE_LEAKS, ATTRIBUTE_LEAKS + 1);
    Capabilities within = capabilities_restrict(*capabilities_of(runner), ipc->soak.order.bridges);
    for (size_t i = 0; i < GENERATED_PROGRAMS && !shared_is_over(ipc); i++) {
        /* A cure changes only the programs that have its trigger, so repeats stay repeats. */
        Random random = {random_next(&seeds->programs)};
        Program program;
        Attempt attempt = {&within, &random, &guidance->filter_options.filter, avoided};
        bool is_wide = i % WIDE_ONE_IN == WIDE_ONE_IN - 1 && ipc->campaign.lanes > 1;
        if ((is_wide && chains_generate(attempt, NULL, ipc->campaign.lanes, &program)) ||
            filter_pursue(attempt, breed, &(Stock){.blind = true}, FILTER_TRIES, &program))
            run_once(prepare(&program, random_next(&seeds->salts)), ipc, run);
    }
    free(avoided);
}

void workloads_take_turn(const SoakWorkload *workload, SharedState *ipc, Runner *runner,
                         Seeds seeds, TestCaseRunner *run) {
    TestCase *fixed = workload->fixed;
    if (fixed) {
        fixed->program.salt = random_next(&seeds.salts);
        run(fixed);
    } else if (workload->workload == WORKLOAD_CHURN) {
        churn(workload->bridge, ipc, runner, &seeds, run);
    } else if (workload->workload == WORKLOAD_PRESSURE) {
        apply_pressure(ipc, runner, &seeds, run);
    } else {
        generate(ipc, runner, &seeds, run);
    }
}
