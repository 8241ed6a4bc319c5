#include "stress/bench/bench.h"

#include "generator/ping_pong.h"
#include "stress/bench/oracle_speed.h"

enum { SCALE = 10 };
/* Large enough for the smaller run's memory to stand out from a worker's own. */
enum { SCALED_ROUNDS = 500, SCALED_REPEATS = 5, SCALED_SIZE = 4 << 20 };

const char *const measure_names[MEASURE_COUNT] = {"soak",   "lanes",  "frames", "own-time",
                                                  "memory", "oracle", "scale"};

typedef struct {
    Measured *course;
    BridgeSet shared;
    FigureHandler *handle;
    void *context;
    Pace pace, baseline;
} Bench;

double figure_result(const Figure *figure) {
    return figure->goal == GOAL_MOST_EXCESS ? figure->value - figure->baseline
                                            : figure->value / figure->baseline;
}

const char *figure_status(const Figure *figure) {
    if (figure->reason)
        return figure->is_skipped ? "skipped" : "failed";
    if (figure->goal == GOAL_NONE)
        return "measured";
    bool is_met = figure->goal == GOAL_LEAST_RATIO ? figure_result(figure) >= figure->target
                                                   : figure_result(figure) <= figure->target;
    return is_met ? "met" : "missed";
}

static BridgeSet usable_bridges(const Bench *bench) {
    return bench->shared & bench->course->discovery->description.capabilities.bridges;
}

static bool is_on_cpu(const Bench *bench) {
    return bench->course->discovery->description.drivers[API_GL].device.software;
}

static void skip(const Bench *bench, Figure figure, const char *reason) {
    figure.is_skipped = true;
    figure.reason = reason;
    bench->handle(bench->context, &figure);
}

static void give(const Bench *bench, Figure figure, bool has_run, double value, double baseline) {
    figure.reason = has_run ? NULL : bench->course->error.message;
    figure.is_skipped = !has_run && !bench->course->has_failed;
    figure.value = value;
    figure.baseline = baseline;
    bench->handle(bench->context, &figure);
}

/* False if the figure's one bridge was not asked for, or cannot run. */
static bool admit(const Bench *bench, Figure figure) {
    if (bench->shared & figure.bridges & ~usable_bridges(bench))
        skip(bench, figure,
             bench->course->discovery->reasons[__builtin_ctz(figure.bridges)].message);
    return usable_bridges(bench) & figure.bridges;
}

/* With no size, the loop has no baseline. */
static void race(Bench *bench, Figure figure, Workload workload, PlainLoop loop) {
    figure.bridges = 1U << loop.bridge;
    figure.unit = "round trips/s";
    if (!admit(bench, figure))
        return;
    bench->baseline.rate = 0;
    bool has_run = (!loop.size || measure_plain_loop(bench->course, loop, &bench->baseline)) &&
                   measure_campaign(bench->course, (Measurement){figure.bridges, 1U << workload},
                                    &bench->pace);
    figure.pace = &bench->pace;
    give(bench, figure, has_run, bench->pace.rate / 2, bench->baseline.rate / 2);
}

static void measure_soak(Bench *bench) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        Figure figure = {"soak"};
        bool has_loop = bridge == BRIDGE_CUDA_GL || bridge == BRIDGE_CL_HOST;
        if (bridge == BRIDGE_CUDA_GL || (has_loop && is_on_cpu(bench)))
            figure = (Figure){"soak", .goal = GOAL_LEAST_RATIO,
                              .target = bridge == BRIDGE_CUDA_GL ? 12 : 1};
        race(bench, figure, WORKLOAD_PING_PONG,
             (PlainLoop){bridge, has_loop ? SMALL_PING_PONG_SIZE : 0});
    }
}

static void measure_frames(Bench *bench) {
    race(bench, (Figure){"frames", .goal = GOAL_LEAST_RATIO, .target = 0.8}, WORKLOAD_FRAMES,
         (PlainLoop){BRIDGE_CUDA_GL, FRAME_PING_PONG_SIZE, true});
}

static void measure_lanes(Bench *bench) {
    Figure figure = {"lanes", "programs/s", ONLY(CUDA_GL), GOAL_LEAST_RATIO, 4};
    if (!admit(bench, figure))
        return;
    bool has_run = measure_campaign(bench->course, (Measurement){figure.bridges, .lanes = 1},
                                    &bench->baseline) &&
                   measure_campaign(bench->course, (Measurement){figure.bridges}, &bench->pace);
    figure.pace = &bench->pace;
    give(bench, figure, has_run, bench->pace.rate, bench->baseline.rate);
}

static void measure_own_time(Bench *bench) {
    Figure figure = {"own-time", "% of CPU time", usable_bridges(bench), GOAL_MOST_RATIO, 0.25};
    if (!figure.bridges || !is_on_cpu(bench)) {
        skip(bench, figure, "it is for the drivers that run on the CPU");
        return;
    }
    bool has_run = measure_campaign(bench->course, (Measurement){figure.bridges}, &bench->pace);
    figure.pace = &bench->pace;
    give(bench, figure, has_run, 100 * bench->pace.own_share, 100);
}

/* Only the first asks the same of the drivers as the baseline does. A campaign has them make dozens
 * of contexts, and compile hundreds of shaders. */
static void measure_memory(Bench *bench) {
    Figure figures[] = {{"worker-memory", "MiB", ONLY(CL_HOST), GOAL_MOST_EXCESS, 100},
                        {"campaign-memory", "MiB", ONLY(CL_HOST)}};
    const Measurement measurements[] = {{ONLY(CL_HOST), 1U << WORKLOAD_PING_PONG}, {ONLY(CL_HOST)}};
    if (!admit(bench, figures[0]))
        return;
    bool has_baseline = measure_plain_loop(
        bench->course, (PlainLoop){BRIDGE_CL_HOST, SMALL_PING_PONG_SIZE}, &bench->baseline);
    for (size_t i = 0; i < COUNT_OF(measurements); i++) {
        bool has_run =
            has_baseline && measure_campaign(bench->course, measurements[i], &bench->pace);
        give(bench, figures[i], has_run, (double)bench->pace.peak_memory / MEBIBYTE,
             (double)bench->baseline.peak_memory / MEBIBYTE);
    }
}

static void measure_oracle(Bench *bench) {
    OracleSpeed speed = oracle_speed_measure(bench->course->seconds / SCALE);
    Figure figure = {"oracle-making", "GB/s", 0, GOAL_LEAST_RATIO, 0.5};
    give(bench, figure, true, speed.making / 1e9, speed.copying / 1e9);
    figure.name = "oracle-comparing";
    give(bench, figure, true, speed.comparing / 1e9, speed.copying / 1e9);
}

typedef struct {
    double milliseconds, mebibytes;
} Expense;

/* The ping-pong's round is written out so many times, so that reading the text grows as well. */
static bool spend(Bench *bench, PingPong ping_pong, uint32_t rounds, Expense *expense) {
    Program program;
    if (!ping_pong_build(ping_pong, &bench->course->discovery->description.capabilities,
                         &program)) {
        bench->course->has_failed = false;
        return error_set(&bench->course->error, 0, "the device cannot run its program");
    }
    size_t length = program.step_count - 2;
    for (size_t i = 0; i < (rounds - 1) * length; i++)
        program_insert_step(&program, program.step_count - 1, program.steps[1 + i]);
    program.check = CHECK_STEP;
    program.has_salt = true;
    bool has_run = measure_program(bench->course, &program, &bench->pace);
    *expense = (Expense){1e3 / bench->pace.rate, (double)bench->pace.peak_memory / MEBIBYTE};
    program_free(&program);
    return has_run;
}

static void give_scale(const Bench *bench, const char *const names[2], bool has_run, Expense least,
                       Expense small, Expense large) {
    Figure figure = {names[0], "ms", ONLY(CL_HOST), GOAL_MOST_RATIO, 12};
    give(bench, figure, has_run, large.milliseconds, small.milliseconds);
    figure.name = names[1];
    figure.unit = "MiB";
    give(bench, figure, has_run, large.mebibytes - least.mebibytes,
         MAX(small.mebibytes - least.mebibytes, 1));
}

static void measure_scale(Bench *bench) {
    PingPong ping_pong = {BRIDGE_CL_HOST, 1, SMALL_PING_PONG_SIZE, SCALED_REPEATS};
    Expense least = {0};
    Expense small = {0};
    Expense large = {0};
    if (!admit(bench, (Figure){"scale", "", ONLY(CL_HOST)}))
        return;
    bool has_run = spend(bench, ping_pong, 1, &least) &&
                   spend(bench, ping_pong, SCALED_ROUNDS, &small) &&
                   spend(bench, ping_pong, SCALE * SCALED_ROUNDS, &large);
    give_scale(bench, (const char *[]){"steps-time", "steps-memory"}, has_run, least, small, large);
    ping_pong.size = SCALED_SIZE;
    has_run = has_run && spend(bench, ping_pong, 1, &small);
    ping_pong.size *= SCALE;
    has_run = has_run && spend(bench, ping_pong, 1, &large);
    give_scale(bench, (const char *[]){"bytes-time", "bytes-memory"}, has_run, least, small, large);
}

void bench_take(Measured *course, Measure measure, BridgeSet shared, FigureHandler *handle,
                void *context) {
    static void (*const measures[MEASURE_COUNT])(Bench *) = {
        measure_soak,   measure_lanes,  measure_frames, measure_own_time,
        measure_memory, measure_oracle, measure_scale};
    Bench bench = {course, shared, handle, context};
    measures[measure](&bench);
}
