#include "stress/soak/worker.h"

#include "base/clock.h"
#include "fuzzers/mutator.h"
#include "runner/supervisor/footprint.h"
#include "stress/soak/leak_monitor.h"
#include "stress/soak/schedule.h"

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
} Account;

static struct {
    SharedState *ipc;
    Runner *runner;
    BatchRunner *run;
    SoakWorkloads workloads;
    Account *accounts, *current;
    double start;
    SoakSchedule schedule;
    LeakMonitor leak_monitor;
} soaker;

static void run_in_place(TestCase **trials, size_t count) {
    SoakTask *soak = &soaker.ipc->soak;
    soak->place.run++;
    soak->place.process_seconds = clock_now() - soaker.start;
    soak->runs_of[soak->place.workload] += count;
    program_free(&soaker.current->last);
    program_copy(&soaker.current->last, &trials[0]->program);
    soaker.run(trials, count);
}

static void note_pace(Account *account, double seconds) {
    SoakTask *soak = &soaker.ipc->soak;
    uint64_t turn = account->turns++;
    if (turn > TIMED_TURNS) {
        soak->spent_microseconds += (uint64_t)(seconds * 1e6);
        soak->expected_microseconds += (uint64_t)(account->first_seconds[TIMED_TURNS / 2] * 1e6);
    } else if (turn) {
        account->first_seconds[turn - 1] = seconds;
        sort_doubles(account->first_seconds, turn);
    }
}

/* What the allocator has mapped follows how its heap is cut up, and is no leak of the driver's. */
static ResourceUsage take_usage(void) {
    ResourceUsage usage = usage_take(&soaker.runner->device);
    struct mallinfo2 heap = mallinfo2();
    if (usage.held[RESOURCE_MAPPINGS])
        usage.held[RESOURCE_MAPPINGS] -= (int64_t)(heap.arena + heap.hblkhd);
    return usage;
}

static ResourceUsage measure_room(void) {
    const SoakOrder *order = &soaker.ipc->soak.order;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    /* A driver may hold the objects of the last turn for a while. */
    uint64_t bytes = MIN(soaker.ipc->memory_limit / 4, MOST_BYTES) +
                     (order->workloads >> WORKLOAD_PRESSURE & 1U ? order->pressure : 0);
    return (ResourceUsage){
        {[RESOURCE_DESCRIPTORS] = (int64_t)MIN(limit.rlim_cur / 4, MOST_DESCRIPTORS),
         [RESOURCE_HEAP] = (int64_t)bytes,
         [RESOURCE_MAPPINGS] = (int64_t)bytes,
         [RESOURCE_DEVICE_MEMORY] = (int64_t)bytes}};
}

/* The generator steers round a bug by itself. */
static void end_turn(SoakTask *soak, bool failed) {
    size_t index = soak->workload++;
    soak->in_turn = false;
    if (index >= soaker.workloads.count ||
        soaker.workloads.items[index].workload == WORKLOAD_GENERATED)
        return;
    uint32_t *failures = &soak->workloads[index].failures;
    *failures = failed ? MIN(*failures + 1, LONGEST_REST_BITS) : 0;
    soak->workloads[index].backoff_until = soak->cycle + ((uint64_t)1 << *failures >> 1);
}

static Seeds seeds_for(const SoakWorkload *workload, size_t index, Cycle edition) {
    const SharedState *ipc = soaker.ipc;
    /* A worker has a seed of its own, so it does not run again what ended the last one. */
    uint64_t programs = random_mix(ipc->request.seed, edition.number);
    uint64_t salts = random_mix(ipc->soak.order.seed, ipc->soak.cycle);
    return (Seeds){{random_mix(programs, workload->workload * BRIDGE_COUNT + workload->bridge)},
                   {random_mix(salts, index)}};
}

static void take_turn(size_t index, Cycle edition) {
    SharedState *ipc = soaker.ipc;
    SoakTask *soak = &ipc->soak;
    const SoakWorkload *workload = &soaker.workloads.items[index];
    Account *account = soaker.current = &soaker.accounts[index];
    uint64_t reports = ipc->reports;
    uint64_t programs = ipc->counters.programs;
    double start = clock_now();
    soak->place.workload = workload->workload;
    soak->place.age = account->age;
    soak->in_turn = true;
    /* Or they would add a gigabyte over days, one context and format at a time. */
    soaker.runner->device.drops_shaders = workload->workload == WORKLOAD_GENERATED;
    workload_take_turn(workload, ipc, soaker.runner, seeds_for(workload, index, edition),
                       run_in_place);
    bool failed = ipc->reports != reports || ipc->counters.programs == programs;
    account->age =
        !failed && workload->fixed && workload->fixed->persistent_executor ? account->age + 1 : 0;
    if (workload->fixed && !failed)
        note_pace(account, clock_now() - start);
    /* Or the process would keep several times the cap, as the holes that it has left. */
    if (workload->workload == WORKLOAD_PRESSURE)
        malloc_trim(0);
    ResourceUsage usage = take_usage();
    leak_monitor_note_turn(&soaker.leak_monitor, index, edition.is_new, &usage);
    end_turn(soak, failed);
    soak->turns_ended++;
}

static void end_cycle(Cycle edition) {
    SoakTask *soak = &soaker.ipc->soak;
    leak_monitor_note_cycle(&soaker.leak_monitor, edition.is_new);
    if (leak_monitor_have_swollen(&soaker.leak_monitor))
        schedule_settle(&soaker.schedule);
    soak->cycles_ended++;
    soak->repeats = MAX(soak->repeats, soaker.leak_monitor.resources->trend.readings);
    soak->heap = (uint64_t)soaker.leak_monitor.now.held[RESOURCE_HEAP];
    soak->resting_memory = footprint_of(getpid());
}

/* Returns the workload whose last program stands for the leak. */
static size_t describe_leak(Growth growth, Finding *finding) {
    size_t guilty =
        leak_monitor_blame(&soaker.leak_monitor, growth.resource, soaker.workloads.count);
    const Program *program = &soaker.accounts[guilty].last;
    Plan plan;
    plan_build(&plan, program, program->check);
    finding_from_slow_leak(finding, &plan, soaker.workloads.items[guilty].workload, growth);
    finding_add_gl_config(finding, &soaker.runner->device.description.capabilities, program);
    plan_free(&plan);
    return guilty;
}

static void report_leak(Growth growth, FindingHandler *report) {
    Finding finding;
    size_t guilty = describe_leak(growth, &finding);
    Program *program = &soaker.accounts[guilty].last;
    SoakPlace *place = &soaker.ipc->soak.place;
    place->workload = soaker.workloads.items[guilty].workload;
    place->age = soaker.accounts[guilty].age;
    program->measures_leaks = true;
    shared_begin_batch(soaker.ipc, program);
    report(NULL, &finding);
    soaker.ipc->soak.holds_leak = false;
}

/* The process may be killed or crash before its last look. */
static void hold_leak(void) {
    SharedState *ipc = soaker.ipc;
    Growth growth;
    ipc->soak.holds_leak = false;
    if (soaker.runner->has_leaked || !leak_monitor_find_leak(&soaker.leak_monitor, true, &growth))
        return;
    describe_leak(growth, &ipc->soak.held_leak);
    ipc->soak.holds_leak = true;
}

static bool must_end(void) {
    return shared_is_over(soaker.ipc) || soaker.runner->has_leaked;
}

/* Goes on to the next workload that is not resting. False at the end of the cycle. */
static bool find_workload(SoakTask *soak) {
    while (soak->workload < soaker.workloads.count &&
           soak->workloads[soak->workload].backoff_until > soak->cycle)
        soak->workload++;
    return soak->workload < soaker.workloads.count;
}

static void run_cycle(void) {
    SoakTask *soak = &soaker.ipc->soak;
    while (!find_workload(soak)) {
        soak->cycle++;
        soak->workload = 0;
    }
    Cycle edition = schedule_next(&soaker.schedule);
    while (find_workload(soak) && !must_end())
        take_turn(soak->workload, edition);
    if (!find_workload(soak))
        end_cycle(edition);
}

void soak_worker_serve(SharedState *ipc, Runner *runner, BatchRunner *run, FindingHandler *report) {
    SoakTask *soak = &ipc->soak;
    soaker.ipc = ipc;
    soaker.runner = runner;
    soaker.run = run;
    soaker.start = clock_now();
    soaker.workloads = workloads_list(ipc, runner);
    soaker.accounts = memory_zeroed(soaker.workloads.count, sizeof *soaker.accounts);
    for (size_t i = 0; i < soaker.workloads.count; i++)
        soaker.schedule.varies |= !soaker.workloads.items[i].fixed;
    ResourceUsage room = measure_room();
    ResourceUsage usage = take_usage();
    leak_monitor_init(&soaker.leak_monitor, &room, &usage);
    soak->place.seed = ipc->soak.order.seed;
    soak->heap = soak->resting_memory = 0;
    runner->times = &soak->times;
    mutator_follow(&ipc->campaign.guidance);
    soak->has_no_workload = !soaker.workloads.count;
    if (soak->in_turn)
        end_turn(soak, true);
    Growth growth;
    unsigned idle_cycles = 0;
    for (bool over = soak->has_no_workload; !over;) {
        uint64_t programs = ipc->counters.programs;
        run_cycle();
        /* A GPU fault may have kept all of them out. */
        idle_cycles = programs == ipc->counters.programs ? idle_cycles + 1 : 0;
        soak->has_no_workload = idle_cycles > LONGEST_REST_BITS;
        over = must_end() || soak->has_no_workload;
        if (!runner->has_leaked && leak_monitor_find_leak(&soaker.leak_monitor, over, &growth)) {
            report_leak(growth, report);
            return;
        }
        hold_leak();
    }
}
