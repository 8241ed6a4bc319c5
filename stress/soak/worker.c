#include "stress/soak/worker.h"

#include "base/clock.h"
#include "fuzzers/mutator.h"
#include "runner/supervisor/footprint.h"
#include "stress/soak/leak_monitor.h"
#include "stress/soak/schedule.h"
#include "stress/soak/turn_times.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

/* The first turn compiles. The median of the next few stands for a young process. */
enum { TIMED_TURNS = 5, LONGEST_REST_BITS = 10 };
/* The room for caches, unless a quarter of the limit is less. */
enum { MOST_DESCRIPTORS = 512, MOST_BYTES = 1 << 30 };

typedef struct {
    uint64_t turns, age;
    double first_seconds[TIMED_TURNS];
    Program last;
} WorkloadStats;

static struct {
    SharedState *ipc;
    Runner *runner;
    TestCaseRunner *run;
    SoakWorkloads workloads;
    WorkloadStats *stats, *current;
    TurnTime *turn_times;
    double start;
    SoakSchedule schedule;
    LeakMonitor leak_monitor;
} self;

static void run_in_place(TestCase *test) {
    SoakTask *soak = &self.ipc->soak;
    soak->place.run++;
    soak->place.process_seconds = clock_now() - self.start;
    soak->runs_of[soak->place.workload]++;
    program_free(&self.current->last);
    program_copy(&self.current->last, &test->program);
    self.run(test);
}

static void note_pace(WorkloadStats *stats, double seconds) {
    SoakTask *soak = &self.ipc->soak;
    uint64_t turn = stats->turns++;
    if (turn > TIMED_TURNS) {
        soak->spent_microseconds += (uint64_t)(seconds * 1e6);
        soak->expected_microseconds += (uint64_t)(stats->first_seconds[TIMED_TURNS / 2] * 1e6);
    } else if (turn) {
        stats->first_seconds[turn - 1] = seconds;
        sort_doubles(stats->first_seconds, turn);
    }
}

/* What the allocator has mapped follows how its heap is cut up, and is no leak of the driver's. */
static ResourceUsage take_usage(void) {
    ResourceUsage usage = resource_usage_take(&self.runner->device);
    struct mallinfo2 heap = mallinfo2();
    if (usage.held[RESOURCE_MAPPINGS])
        usage.held[RESOURCE_MAPPINGS] -= (int64_t)(heap.arena + heap.hblkhd);
    return usage;
}

static ResourceUsage measure_room(void) {
    const SoakOrder *order = &self.ipc->soak.order;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    /* A driver may hold the objects of the last turn for a while. */
    uint64_t bytes = MIN(self.ipc->memory_limit / 4, MOST_BYTES) +
                     (order->workloads >> WORKLOAD_PRESSURE & 1U ? order->pressure : 0);
    return (ResourceUsage){
        {[RESOURCE_DESCRIPTORS] = (int64_t)MIN(limit.rlim_cur / 4, MOST_DESCRIPTORS),
         [RESOURCE_HEAP] = (int64_t)bytes,
         [RESOURCE_MAPPINGS] = (int64_t)bytes,
         [RESOURCE_DEVICE_MEMORY] = (int64_t)bytes}};
}

/* The generator steers round a bug by itself. Another hit of a known one would say nothing new. */
static void end_turn(SoakTask *soak, bool failed, bool is_known) {
    size_t index = soak->workload++;
    soak->in_turn = false;
    if (index >= self.workloads.count || self.workloads.items[index].workload == WORKLOAD_GENERATED)
        return;
    uint32_t *failures = &soak->workloads[index].failures;
    *failures = !failed ? 0 : is_known ? LONGEST_REST_BITS : MIN(*failures + 1, LONGEST_REST_BITS);
    soak->workloads[index].backoff_until = soak->cycle + ((uint64_t)1 << *failures >> 1);
}

static Seeds seeds_for(const SoakWorkload *workload, size_t index, Cycle cycle, uint64_t turn) {
    const SharedState *ipc = self.ipc;
    /* A worker has a seed of its own, so it does not run again what ended the last one. */
    uint64_t programs = random_mix(ipc->request.seed, cycle.number);
    uint64_t salts = random_mix(ipc->soak.order.seed, ipc->soak.cycle);
    return (Seeds){{random_mix(programs, workload->workload * BRIDGE_COUNT + workload->bridge)},
                   {random_mix(salts, turn * MAX_WORKLOADS + index)}};
}

/* `turn` counts the workload's in this cycle. False if it failed. */
static bool take_turn(size_t index, Cycle cycle, uint64_t turn) {
    SharedState *ipc = self.ipc;
    SoakTask *soak = &ipc->soak;
    const SoakWorkload *workload = &self.workloads.items[index];
    WorkloadStats *stats = self.current = &self.stats[index];
    uint64_t reports = ipc->reports;
    uint64_t programs = ipc->counters.programs;
    uint64_t handoffs = ipc->counters.handoffs;
    double start = clock_now();
    soak->place.workload = workload->workload;
    soak->place.age = stats->age;
    soak->in_turn = true;
    /* Kept shaders would add a gigabyte over days, one context and format at a time. */
    self.runner->device.drops_shaders = workload->workload == WORKLOAD_GENERATED;
    workloads_take_turn(workload, ipc, self.runner, seeds_for(workload, index, cycle, turn),
                        run_in_place);
    soak->totals_of[workload->workload].programs += ipc->counters.programs - programs;
    soak->totals_of[workload->workload].handoffs += ipc->counters.handoffs - handoffs;
    soak->totals_of[workload->workload].microseconds += (uint64_t)((clock_now() - start) * 1e6);
    bool failed = ipc->reports != reports || ipc->counters.programs == programs;
    stats->age =
        !failed && workload->fixed && workload->fixed->persistent_executor ? stats->age + 1 : 0;
    if (workload->fixed && !failed)
        note_pace(stats, clock_now() - start);
    /* Untrimmed, the process would keep several times the cap, as the holes that it has left. */
    if (workload->workload == WORKLOAD_PRESSURE)
        malloc_trim(0);
    ResourceUsage usage = take_usage();
    leak_monitor_note_turn(&self.leak_monitor, index, cycle.is_new, &usage);
    /* Looking into a failure can take far longer than any turn. */
    self.turn_times[index] = (TurnTime){workload->workload, failed ? 0 : clock_now() - start};
    soak->turns_ended++;
    return !failed;
}

static bool must_end(void) {
    return shared_is_over(self.ipc) || self.runner->has_leaked;
}

/* Cycles stay short until there are enough of them for a verdict on leaks. Under --runs no clock is
 * looked at, so that the seed fixes the programs. */
static bool has_time_for_turn(size_t index, double spent) {
    bool has_verdict = self.leak_monitor.resources->trend.readings >= TREND_LEAST_READINGS;
    return !self.ipc->request.runs &&
           spent + self.turn_times[index].seconds <=
               turn_times_allowance(self.turn_times, self.workloads.count, index, has_verdict);
}

static void take_turns(size_t index, Cycle cycle) {
    double start = clock_now();
    uint64_t reports = self.ipc->reports;
    bool has_passed = take_turn(index, cycle, 0);
    for (uint64_t turn = 1;
         has_passed && !must_end() && has_time_for_turn(index, clock_now() - start); turn++)
        has_passed = take_turn(index, cycle, turn);
    bool is_fixed = self.workloads.items[index].fixed;
    end_turn(&self.ipc->soak, !has_passed,
             is_fixed && self.ipc->reports != reports && self.ipc->known);
}

static void end_cycle(Cycle cycle) {
    SoakTask *soak = &self.ipc->soak;
    leak_monitor_note_cycle(&self.leak_monitor, cycle.is_new);
    if (leak_monitor_needs_repeats(&self.leak_monitor))
        schedule_settle(&self.schedule);
    soak->cycles_ended++;
    soak->repeats = MAX(soak->repeats, self.leak_monitor.resources->trend.readings);
    soak->heap = (uint64_t)self.leak_monitor.now.held[RESOURCE_HEAP];
    soak->resting_memory = footprint_of(getpid());
}

/* Returns the workload whose last program stands for the leak. */
static size_t describe_leak(Growth growth, Finding *finding) {
    size_t leaking = leak_monitor_blame(&self.leak_monitor, growth.resource, self.workloads.count);
    const Program *program = &self.stats[leaking].last;
    Plan plan;
    plan_build(&plan, program, program->check);
    finding_from_slow_leak(finding, &plan, self.workloads.items[leaking].workload, growth);
    finding_add_gl_config(finding, &self.runner->device.description.capabilities, program);
    plan_free(&plan);
    return leaking;
}

static void report_leak(Growth growth, FindingHandler *report) {
    Finding finding;
    size_t leaking = describe_leak(growth, &finding);
    Program *program = &self.stats[leaking].last;
    SoakPlace *place = &self.ipc->soak.place;
    place->workload = self.workloads.items[leaking].workload;
    place->age = self.stats[leaking].age;
    program->measures_leaks = true;
    shared_put_program(self.ipc, program);
    report(NULL, &finding);
    self.ipc->soak.holds_leak = false;
}

/* The process may be killed or crash before its last check for leaks. */
static void hold_leak(void) {
    SharedState *ipc = self.ipc;
    Growth growth;
    ipc->soak.holds_leak = false;
    if (self.runner->has_leaked || !leak_monitor_find_leak(&self.leak_monitor, true, &growth))
        return;
    describe_leak(growth, &ipc->soak.held_leak);
    ipc->soak.holds_leak = true;
}

/* Goes on to the next workload that is not resting. False at the end of the cycle. */
static bool find_workload(SoakTask *soak) {
    while (soak->workload < self.workloads.count &&
           soak->workloads[soak->workload].backoff_until > soak->cycle)
        soak->workload++;
    return soak->workload < self.workloads.count;
}

static void run_cycle(void) {
    SoakTask *soak = &self.ipc->soak;
    while (!find_workload(soak)) {
        soak->cycle++;
        soak->workload = 0;
    }
    Cycle cycle = schedule_next(&self.schedule);
    while (find_workload(soak) && !must_end())
        take_turns(soak->workload, cycle);
    if (!find_workload(soak))
        end_cycle(cycle);
}

void soak_worker_serve(SharedState *ipc, Runner *runner, TestCaseRunner *run,
                       FindingHandler *report) {
    SoakTask *soak = &ipc->soak;
    self.ipc = ipc;
    self.runner = runner;
    self.run = run;
    self.start = clock_now();
    self.workloads = workloads_list(ipc, runner);
    self.turn_times = memory_zeroed(self.workloads.count, sizeof *self.turn_times);
    self.stats = memory_zeroed(self.workloads.count, sizeof *self.stats);
    for (size_t i = 0; i < self.workloads.count; i++)
        self.schedule.varies |= !self.workloads.items[i].fixed;
    ResourceUsage room = measure_room();
    ResourceUsage usage = take_usage();
    leak_monitor_init(&self.leak_monitor, &room, &usage);
    soak->place.seed = ipc->soak.order.seed;
    soak->heap = soak->resting_memory = 0;
    runner->times = &soak->times;
    mutator_follow(&ipc->campaign.guidance);
    soak->has_no_workload = !self.workloads.count;
    if (soak->in_turn)
        end_turn(soak, true, false);
    Growth growth;
    unsigned idle_cycles = 0;
    for (bool over = soak->has_no_workload; !over;) {
        uint64_t programs = ipc->counters.programs;
        run_cycle();
        /* A GPU fault may have kept every workload out. */
        idle_cycles = programs == ipc->counters.programs ? idle_cycles + 1 : 0;
        soak->has_no_workload = idle_cycles > LONGEST_REST_BITS;
        over = must_end() || soak->has_no_workload;
        if (!runner->has_leaked && leak_monitor_find_leak(&self.leak_monitor, over, &growth)) {
            report_leak(growth, report);
            return;
        }
        hold_leak();
    }
}
