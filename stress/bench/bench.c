#include "stress/bench/bench.h"

#include "generator/ping_pong.h"
#include "stress/bench/oracle_speed.h"

enum { SCALE = 10 };
/* Large enough for the smaller run's memory to stand out from a worker's own. */
enum { SCALED_ROUNDS = 500, SCALED_REPEATS = 5, SCALED_SIZE = 4 << 20 };

const char *const measure_names[MEASURE_COUNT] = {"soak",     "defaults", "lanes",  "frames",
                                                  "own-time", "memory",   "oracle", "scale"};

typedef struct {
    BenchSession *session;
    BridgeSet shared;
    MetricHandler *handle;
    void *context;
    Pace pace, baseline;
} Bench;

double metric_result(const Metric *metric) {
    return metric->goal == GOAL_MOST_EXCESS ? metric->value - metric->baseline
                                            : metric->value / metric->baseline;
}

const char *metric_status(const Metric *metric) {
    if (metric->reason)
        return metric->is_skipped ? "skipped" : "failed";
    if (metric->goal == GOAL_NONE)
        return "measured";
    bool is_met = metric->goal == GOAL_LEAST_RATIO ? metric_result(metric) >= metric->target
                                                   : metric_result(metric) <= metric->target;
    return is_met ? "met" : "missed";
}

static BridgeSet usable_bridges(const Bench *bench) {
    return bench->shared & bench->session->discovery->description.capabilities.bridges;
}

static bool is_on_cpu(const Bench *bench) {
    return bench->session->discovery->description.drivers[API_GL].device.software;
}

static void skip(const Bench *bench, Metric metric, const char *reason) {
    metric.is_skipped = true;
    metric.reason = reason;
    bench->handle(bench->context, &metric);
}

static void emit(const Bench *bench, Metric metric, bool has_run, double value, double baseline) {
    metric.reason = has_run ? NULL : bench->session->error.message;
    metric.is_skipped = !has_run && !bench->session->has_failed;
    metric.value = value;
    metric.baseline = baseline;
    bench->handle(bench->context, &metric);
}

/* False if the metric's one bridge was not asked for, or cannot run. */
static bool can_measure(const Bench *bench, Metric metric) {
    if (bench->shared & metric.bridges & ~usable_bridges(bench))
        skip(bench, metric,
             bench->session->discovery->reasons[__builtin_ctz(metric.bridges)].message);
    return usable_bridges(bench) & metric.bridges;
}

/* With no size, the loop has no baseline. */
static void compare_with_loop(Bench *bench, Metric metric, Workload workload, PlainLoop loop) {
    metric.bridges = 1U << loop.bridge;
    metric.unit = "round trips/s";
    if (!can_measure(bench, metric))
        return;
    bench->baseline.rate = 0;
    bool has_run = (!loop.size || measure_plain_loop(bench->session, loop, &bench->baseline)) &&
                   measure_campaign(bench->session, (Measurement){metric.bridges, 1U << workload},
                                    &bench->pace);
    metric.pace = &bench->pace;
    emit(bench, metric, has_run, bench->pace.rate / 2, bench->baseline.rate / 2);
}

static void measure_soak(Bench *bench) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        Metric metric = {"soak"};
        bool has_loop = bridge == BRIDGE_CUDA_GL || bridge == BRIDGE_CL_HOST;
        if (bridge == BRIDGE_CUDA_GL || (has_loop && is_on_cpu(bench)))
            metric = (Metric){"soak", .goal = GOAL_LEAST_RATIO,
                              .target = bridge == BRIDGE_CUDA_GL ? 20 : 1};
        compare_with_loop(bench, metric, WORKLOAD_PING_PONG,
                          (PlainLoop){bridge, has_loop ? SMALL_PING_PONG_SIZE : 0});
    }
}

static void measure_frames(Bench *bench) {
    compare_with_loop(bench, (Metric){"frames", .goal = GOAL_LEAST_RATIO, .target = 0.8},
                      WORKLOAD_FRAMES, (PlainLoop){BRIDGE_CUDA_GL, FRAME_PING_PONG_SIZE, true});
}

/* The bridge of the plain loop that the machine's campaigns are held against. */
static Bridge reference_bridge(const Bench *bench) {
    return usable_bridges(bench) & ONLY(CUDA_GL) || !(usable_bridges(bench) & ONLY(CL_HOST))
               ? BRIDGE_CUDA_GL
               : BRIDGE_CL_HOST;
}

static void measure_defaults(Bench *bench) {
    Metric metrics[] = {{"default-campaign", "hand-offs/s", usable_bridges(bench)},
                        {"default-soak", "hand-offs/s", usable_bridges(bench)}};
    const unsigned workloads[] = {0, MIXED_WORKLOADS};
    PlainLoop loop = {reference_bridge(bench), SMALL_PING_PONG_SIZE};
    bench->baseline.rate = 0;
    bool has_baseline = !bridge_set_has(usable_bridges(bench), loop.bridge) ||
                        measure_plain_loop(bench->session, loop, &bench->baseline);
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        if (!metrics[i].bridges) {
            skip(bench, metrics[i], "no bridge can run");
            continue;
        }
        bool has_run =
            has_baseline &&
            measure_campaign(bench->session, (Measurement){metrics[i].bridges, workloads[i]},
                             &bench->pace);
        metrics[i].pace = &bench->pace;
        emit(bench, metrics[i], has_run, bench->pace.rate, bench->baseline.rate);
    }
}

static void measure_lanes(Bench *bench) {
    Bridge bridge = reference_bridge(bench);
    Metric metric = {"lanes", "hand-offs/s", 1U << bridge,
                     bridge == BRIDGE_CUDA_GL ? GOAL_LEAST_RATIO : GOAL_NONE, 4};
    if (!can_measure(bench, metric))
        return;
    bool has_run = measure_campaign(bench->session, (Measurement){metric.bridges, .lanes = 1},
                                    &bench->baseline) &&
                   measure_campaign(bench->session, (Measurement){metric.bridges}, &bench->pace);
    metric.pace = &bench->pace;
    emit(bench, metric, has_run, bench->pace.rate, bench->baseline.rate);
}

static void measure_own_time(Bench *bench) {
    Metric metric = {"own-time", "% of CPU time", usable_bridges(bench), GOAL_MOST_RATIO, 0.25};
    if (!metric.bridges || !is_on_cpu(bench)) {
        skip(bench, metric, "it is for the drivers that run on the CPU");
        return;
    }
    bool has_run = measure_campaign(bench->session, (Measurement){metric.bridges}, &bench->pace);
    metric.pace = &bench->pace;
    emit(bench, metric, has_run, 100 * bench->pace.own_share, 100);
}

/* Only worker-memory asks the same of the drivers as the baseline does. A campaign has them make
 * dozens of contexts, and compile hundreds of shaders. */
static void measure_memory(Bench *bench) {
    Metric metrics[] = {{"worker-memory", "MiB", ONLY(CL_HOST), GOAL_MOST_EXCESS, 100},
                        {"campaign-memory", "MiB", ONLY(CL_HOST)}};
    const Measurement measurements[] = {{ONLY(CL_HOST), 1U << WORKLOAD_PING_PONG}, {ONLY(CL_HOST)}};
    if (!can_measure(bench, metrics[0]))
        return;
    bool has_baseline = measure_plain_loop(
        bench->session, (PlainLoop){BRIDGE_CL_HOST, SMALL_PING_PONG_SIZE}, &bench->baseline);
    for (size_t i = 0; i < COUNT_OF(measurements); i++) {
        bool has_run =
            has_baseline && measure_campaign(bench->session, measurements[i], &bench->pace);
        emit(bench, metrics[i], has_run, (double)bench->pace.peak_memory / MEBIBYTE,
             (double)bench->baseline.peak_memory / MEBIBYTE);
    }
}

static void measure_oracle(Bench *bench) {
    OracleSpeed speed = oracle_speed_measure(bench->session->seconds / SCALE);
    Metric metric = {"oracle-making", "GB/s", 0, GOAL_LEAST_RATIO, 0.5};
    emit(bench, metric, true, speed.making / 1e9, speed.copying / 1e9);
    metric.name = "oracle-comparing";
    emit(bench, metric, true, speed.comparing / 1e9, speed.copying / 1e9);
}

typedef struct {
    double milliseconds, mebibytes;
} RunCost;

/* The ping-pong's round is written out so many times, so that reading the text grows as well. */
static bool measure_cost(Bench *bench, PingPong ping_pong, uint32_t rounds, RunCost *cost) {
    Program program;
    if (!ping_pong_build(ping_pong, &bench->session->discovery->description.capabilities,
                         &program)) {
        bench->session->has_failed = false;
        return error_set(&bench->session->error, 0, "the device cannot run its program");
    }
    size_t length = program.step_count - 2;
    for (size_t i = 0; i < (rounds - 1) * length; i++)
        program_insert_step(&program, program.step_count - 1, program.steps[1 + i]);
    program.check = CHECK_STEP;
    program.has_salt = true;
    bool has_run = measure_program(bench->session, &program, &bench->pace);
    *cost = (RunCost){1e3 / bench->pace.rate, (double)bench->pace.peak_memory / MEBIBYTE};
    program_free(&program);
    return has_run;
}

static void emit_scale(const Bench *bench, const char *const names[2], bool has_run, RunCost least,
                       RunCost small, RunCost large) {
    Metric metric = {names[0], "ms", ONLY(CL_HOST), GOAL_MOST_RATIO, 12};
    emit(bench, metric, has_run, large.milliseconds, small.milliseconds);
    metric.name = names[1];
    metric.unit = "MiB";
    emit(bench, metric, has_run, large.mebibytes - least.mebibytes,
         MAX(small.mebibytes - least.mebibytes, 1));
}

static void measure_scale(Bench *bench) {
    PingPong ping_pong = {BRIDGE_CL_HOST, 1, SMALL_PING_PONG_SIZE, SCALED_REPEATS};
    RunCost least = {0};
    RunCost small = {0};
    RunCost large = {0};
    if (!can_measure(bench, (Metric){"scale", "", ONLY(CL_HOST)}))
        return;
    bool has_run = measure_cost(bench, ping_pong, 1, &least) &&
                   measure_cost(bench, ping_pong, SCALED_ROUNDS, &small) &&
                   measure_cost(bench, ping_pong, SCALE * SCALED_ROUNDS, &large);
    emit_scale(bench, (const char *[]){"steps-time", "steps-memory"}, has_run, least, small, large);
    ping_pong.size = SCALED_SIZE;
    has_run = has_run && measure_cost(bench, ping_pong, 1, &small);
    ping_pong.size *= SCALE;
    has_run = has_run && measure_cost(bench, ping_pong, 1, &large);
    emit_scale(bench, (const char *[]){"bytes-time", "bytes-memory"}, has_run, least, small, large);
}

void bench_take(BenchSession *session, Measure measure, BridgeSet shared, MetricHandler *handle,
                void *context) {
    static void (*const measures[MEASURE_COUNT])(Bench *) = {
        measure_soak,     measure_defaults, measure_lanes,  measure_frames,
        measure_own_time, measure_memory,   measure_oracle, measure_scale};
    Bench bench = {session, shared, handle, context};
    measures[measure](&bench);
}
