#include "stress/soak/workloads.h"

#include "base/dir.h"
#include "base/status.h"
#include "finding/input.h"
#include "fuzzers/batcher.h"
#include "generator/filter/strategy.h"
#include "generator/ping_pong.h"

#include <stdlib.h>

/* The sizes make each turn take some tenths of a second, or a second for a GPU's large frames. */
enum { CPU_WIDTH = 32, PING_PONG_ROUNDS = 127, THREAD_ROUNDS = 31 };
/* Writing and comparing two frames on the host costs as much as a hundred of a GPU's rounds. */
enum { GPU_FRAME_ROUNDS = 2047, CPU_FRAME_ROUNDS = 3 };
/* Only cuda-gl never makes the host wait. A round on a GPU's other bridges can take far longer. */
enum { WAITING_BITS = 3 };
enum { CHURN_PROGRAMS = 16, CHURN_WIDTH = 8, CHURN_SIZE_BITS = 18 };
enum { GENERATED_PROGRAMS = 64, AIM_TRIES = 512 };
enum { PRESSURE_LANE_SIZE = 1 << 30, LEAST_PRESSURE_WIDTH = 4, MOST_PRESSURE_WIDTH = 8 };

static const Capabilities *capabilities_of(const Rig *rig) {
    return &rig->device.description.capabilities;
}

/* Takes the program over. */
static Trial *prepare(Program *program, Exchange *exchange, uint64_t salt) {
    program->has_salt = true;
    program->salt = salt;
    Trial *trial = trial_new(program);
    trial->handoffs = features_collect(&trial->plan, exchange->features);
    return trial;
}

static Trial *prepare_rally(Rally rally, Exchange *exchange, const Rig *rig, uint64_t salt) {
    Program program;
    return rally_build(rally, capabilities_of(rig), &program) ? prepare(&program, exchange, salt)
                                                              : NULL;
}

static Rally fixed_rally(Station station, const SoakOrder *order, const Rig *rig) {
    bool on_cpu = rig->device.description.drivers[API_GL].device.software;
    uint32_t usual_width = on_cpu ? CPU_WIDTH : MAX_RALLY_WIDTH;
    unsigned fewer = on_cpu || station.bridge == BRIDGE_CUDA_GL ? 0 : WAITING_BITS;
    if (station.workload == WORKLOAD_PING_PONG)
        return (Rally){station.bridge, order->width ? order->width : usual_width, SMALL_RALLY_SIZE,
                       PING_PONG_ROUNDS >> fewer};
    if (station.workload == WORKLOAD_FRAMES)
        return (Rally){station.bridge, 1, FRAME_RALLY_SIZE,
                       on_cpu ? CPU_FRAME_ROUNDS : GPU_FRAME_ROUNDS >> fewer, .images = true};
    return (Rally){station.bridge, 2, SMALL_RALLY_SIZE, THREAD_ROUNDS, MAX_THREADS};
}

static bool can_rally(Bridge bridge, const Rig *rig) {
    Program program;
    bool can = rally_build((Rally){bridge, 1, SMALL_RALLY_SIZE, 1}, capabilities_of(rig), &program);
    if (can)
        program_free(&program);
    return can;
}

static void add_rallies(Stations *stations, Station station, Exchange *exchange, Rig *rig) {
    bool presses = station.workload == WORKLOAD_PRESSURE;
    if (presses || station.workload == WORKLOAD_CHURN) {
        /* A stream has only its two frames. */
        if (can_rally(station.bridge, rig) && !(presses && station.bridge == BRIDGE_EGL_STREAM))
            LIST_ADD(*stations, station);
        return;
    }
    station.fixed =
        prepare_rally(fixed_rally(station, &exchange->request.soak, rig), exchange, rig, 0);
    if (station.fixed) {
        rig_keep_objects(rig, station.fixed);
        LIST_ADD(*stations, station);
    }
}

static void add_given(Stations *stations, Exchange *exchange, Rig *rig) {
    char *folder = string_format("%s/" SOAK_GIVEN, exchange->request.workspace);
    Names names = folder_list(folder, "*.fp");
    for (size_t i = 0; i < MIN(names.count, MAX_GIVEN); i++) {
        char *path = string_format("%s/%s", folder, names.items[i]);
        Input input;
        if (!input_load(path, &input))
            fatal("the supervisor's copy of a program is damaged");
        Station station = {WORKLOAD_GIVEN, .fixed = prepare(&input.program, exchange, 0)};
        rig_keep_objects(rig, station.fixed);
        LIST_ADD(*stations, station);
        input_free(&input);
        free(path);
    }
    names_free(&names);
    free(folder);
}

Stations stations_list(Exchange *exchange, Rig *rig) {
    const SoakOrder *order = &exchange->request.soak;
    BridgeSet usable = order->bridges & capabilities_of(rig)->bridges;
    Stations stations = {0};
    for (Workload workload = 0; workload < WORKLOAD_GENERATED; workload++)
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            if (order->workloads >> workload & 1U && bridge_set_has(usable, bridge))
                add_rallies(&stations, (Station){workload, bridge}, exchange, rig);
    if (order->workloads >> WORKLOAD_GENERATED & 1U && usable)
        LIST_ADD(stations, (Station){WORKLOAD_GENERATED});
    if (order->workloads >> WORKLOAD_GIVEN & 1U)
        add_given(&stations, exchange, rig);
    return stations;
}

static void run_rallies(const Rally *rallies, size_t lanes, Exchange *exchange, const Rig *rig,
                        Random *salts, BatchRunner *run) {
    Trial *trials[MAX_LANES];
    size_t count = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        trials[count] = prepare_rally(rallies[lane], exchange, rig, random_next(salts));
        count += trials[count] != NULL;
    }
    if (count && !exchange_is_over(exchange))
        run(trials, count);
    while (count)
        trial_free(trials[--count]);
}

static void churn(Bridge bridge, Exchange *exchange, const Rig *rig, Dice *dice, BatchRunner *run) {
    Random *random = &dice->programs;
    for (size_t i = 0; i < CHURN_PROGRAMS && !exchange_is_over(exchange); i++) {
        uint32_t most = 1U << random_between(random, 2, CHURN_SIZE_BITS);
        uint32_t width = random_between(random, 1, CHURN_WIDTH);
        uint32_t size = 4 * random_between(random, 1, most / 4);
        Rally rally = {bridge, width, size, 1, .images = random_one_in(random, 2)};
        run_rallies(&rally, 1, exchange, rig, &dice->salts, run);
    }
}

/* The sizes differ from turn to turn, so that the driver's heap is cut up in new ways. */
static void press(Bridge bridge, Exchange *exchange, const Rig *rig, Dice *dice, BatchRunner *run) {
    Random *random = &dice->programs;
    uint64_t cap = exchange->request.soak.pressure;
    size_t lanes = MIN((cap + PRESSURE_LANE_SIZE - 1) / PRESSURE_LANE_SIZE, MAX_LANES);
    Rally rallies[MAX_LANES];
    exchange->needed_memory = MAX(exchange->needed_memory, cap);
    for (size_t lane = 0; lane < lanes; lane++) {
        uint32_t width = random_between(random, LEAST_PRESSURE_WIDTH, MOST_PRESSURE_WIDTH);
        /* A list of a semaphore holds only half as many pairs of images. */
        bool images = random_one_in(random, 2) && bridge != BRIDGE_OPAQUE_FD;
        uint32_t most = (uint32_t)(cap / lanes / width / 2 / 4);
        rallies[lane] = (Rally){bridge, width, 4 * random_between(random, most - most / 8, most), 1,
                                .images = images};
    }
    run_rallies(rallies, lanes, exchange, rig, &dice->salts, run);
    /* A driver may hold deleted objects until others take their place in its contexts. Small ones
     * do that, or the next turn's would come on top of the cap. */
    for (size_t lane = 0; lane < lanes; lane++)
        rallies[lane].size = SMALL_RALLY_SIZE;
    run_rallies(rallies, lanes, exchange, rig, &dice->salts, run);
}

static void generate(Exchange *exchange, const Rig *rig, Dice *dice, BatchRunner *run) {
    static Terms avoided;
    Guidance *guidance = &exchange->guidance;
    Capabilities within =
        capabilities_restrict(*capabilities_of(rig), exchange->request.soak.bridges);
    Batcher batcher = {run, exchange->request.lanes, {random_next(&dice->programs)}};
    for (size_t i = 0; i < GENERATED_PROGRAMS && !exchange_is_over(exchange); i++) {
        /* Steering changes only the programs that have its trigger, so repeats stay repeats. */
        Random random = {random_next(&dice->programs)};
        Random steering = {random_next(&dice->programs)};
        Program program;
        guidance_catch_up(guidance);
        guidance_avoided(guidance, NULL, &steering, &avoided);
        /* Here every program is measured for leaks. */
        for (Term *term = avoided.items; term < avoided.items + avoided.count; term++)
            term->aspects = aspect_set_without(term->aspects, ASPECT_LEAKS, ASPECT_LEAKS + 1);
        Attempt attempt = {&within, &random, &guidance->bearing.aim, &avoided};
        if (aim_pursue(attempt, breed, &(Stock){.blind = true}, AIM_TRIES, &program))
            batcher_add(&batcher, prepare(&program, exchange, random_next(&dice->salts)));
    }
    batcher_flush(&batcher);
}

void station_take_turn(const Station *station, Exchange *exchange, const Rig *rig, Dice dice,
                       BatchRunner *run) {
    Trial *fixed = station->fixed;
    if (fixed) {
        fixed->program.salt = random_next(&dice.salts);
        run(&fixed, 1);
    } else if (station->workload == WORKLOAD_CHURN) {
        churn(station->bridge, exchange, rig, &dice, run);
    } else if (station->workload == WORKLOAD_PRESSURE) {
        press(station->bridge, exchange, rig, &dice, run);
    } else {
        generate(exchange, rig, &dice, run);
    }
}
