#include "stress/soak/worker.h"

#include "base/clock.h"
#include "fuzzers/mutator.h"
#include "runner/supervisor/footprint.h"
#include "stress/soak/leak_monitor.h"
#include "stress/soak/schedule.h"

#include <malloc.h>
#include <stdlib.h>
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
    Exchange *exchange;
    Rig *rig;
    BatchRunner *run;
    Stations stations;
    Account *accounts, *current;
    double start;
    Repertoire repertoire;
    Holdings holdings;
} soaker;

static void run_in_place(Trial **trials, size_t count) {
    Soaking *soaking = &soaker.exchange->soaking;
    soaking->place.run++;
    soaking->place.process_seconds = clock_now() - soaker.start;
    soaking->runs_of[soaking->place.workload] += count;
    program_free(&soaker.current->last);
    program_copy(&soaker.current->last, &trials[0]->program);
    soaker.run(trials, count);
}

static int compare_seconds(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void note_pace(Account *account, double seconds) {
    Soaking *soaking = &soaker.exchange->soaking;
    uint64_t turn = account->turns++;
    if (turn > TIMED_TURNS) {
        soaking->spent_microseconds += (uint64_t)(seconds * 1e6);
        soaking->expected_microseconds += (uint64_t)(account->first_seconds[TIMED_TURNS / 2] * 1e6);
    } else if (turn) {
        account->first_seconds[turn - 1] = seconds;
        qsort(account->first_seconds, turn, sizeof seconds, compare_seconds);
    }
}

/* What the allocator has mapped follows how its heap is cut up, and is no leak of the driver's. */
static Census take_census(void) {
    Census census = census_take(&soaker.rig->device);
    struct mallinfo2 heap = mallinfo2();
    if (census.held[RESOURCE_MAPPINGS])
        census.held[RESOURCE_MAPPINGS] -= (int64_t)(heap.arena + heap.hblkhd);
    return census;
}

static Census measure_room(void) {
    const SoakOrder *order = &soaker.exchange->request.soak;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    /* A driver may hold the objects of the last turn for a while. */
    uint64_t bytes = MIN(soaker.exchange->memory_limit / 4, MOST_BYTES) +
                     (order->workloads >> WORKLOAD_PRESSURE & 1U ? order->pressure : 0);
    return (Census){{[RESOURCE_DESCRIPTORS] = (int64_t)MIN(limit.rlim_cur / 4, MOST_DESCRIPTORS),
                     [RESOURCE_HEAP] = (int64_t)bytes,
                     [RESOURCE_MAPPINGS] = (int64_t)bytes,
                     [RESOURCE_DEVICE_MEMORY] = (int64_t)bytes}};
}

/* The generator steers round a bug by itself. */
static void end_turn(Soaking *soaking, bool failed) {
    size_t index = soaking->station++;
    soaking->in_turn = false;
    if (index >= soaker.stations.count ||
        soaker.stations.items[index].workload == WORKLOAD_GENERATED)
        return;
    uint32_t *failures = &soaking->stations[index].failures;
    *failures = failed ? MIN(*failures + 1, LONGEST_REST_BITS) : 0;
    soaking->stations[index].rests_until = soaking->cycle + ((uint64_t)1 << *failures >> 1);
}

static Dice dice_for(const Station *station, size_t index, Edition edition) {
    const Exchange *exchange = soaker.exchange;
    /* A worker has a seed of its own, so it does not run again what ended the last one. */
    uint64_t programs = random_mix(exchange->request.seed, edition.number);
    uint64_t salts = random_mix(exchange->request.soak.seed, exchange->soaking.cycle);
    return (Dice){{random_mix(programs, station->workload * BRIDGE_COUNT + station->bridge)},
                  {random_mix(salts, index)}};
}

static void take_turn(size_t index, Edition edition) {
    Exchange *exchange = soaker.exchange;
    Soaking *soaking = &exchange->soaking;
    const Station *station = &soaker.stations.items[index];
    Account *account = soaker.current = &soaker.accounts[index];
    uint64_t reports = exchange->reports;
    uint64_t programs = exchange->tally.programs;
    double start = clock_now();
    soaking->place.workload = station->workload;
    soaking->place.age = account->age;
    soaking->in_turn = true;
    /* Or they would add a gigabyte over days, one context and format at a time. */
    soaker.rig->device.drops_shaders = station->workload == WORKLOAD_GENERATED;
    station_take_turn(station, exchange, soaker.rig, dice_for(station, index, edition),
                      run_in_place);
    bool failed = exchange->reports != reports || exchange->tally.programs == programs;
    account->age = !failed && station->fixed && station->fixed->keeper ? account->age + 1 : 0;
    if (station->fixed && !failed)
        note_pace(account, clock_now() - start);
    /* Or the process would keep several times the cap, as the holes that it has left. */
    if (station->workload == WORKLOAD_PRESSURE)
        malloc_trim(0);
    Census census = take_census();
    holdings_note_turn(&soaker.holdings, index, edition.is_new, &census);
    end_turn(soaking, failed);
    soaking->turns_ended++;
}

static void end_cycle(Edition edition) {
    Soaking *soaking = &soaker.exchange->soaking;
    holdings_note_cycle(&soaker.holdings, edition.is_new);
    if (holdings_have_swollen(&soaker.holdings))
        repertoire_settle(&soaker.repertoire);
    soaking->cycles_ended++;
    soaking->repeats = MAX(soaking->repeats, soaker.holdings.resources->trend.readings);
    soaking->heap = (uint64_t)soaker.holdings.now.held[RESOURCE_HEAP];
    soaking->resting_memory = footprint_of(getpid());
}

/* Returns the station whose last program stands for the leak. */
static size_t describe_leak(Growth growth, Finding *finding) {
    size_t guilty = holdings_blame(&soaker.holdings, growth.resource, soaker.stations.count);
    const Program *program = &soaker.accounts[guilty].last;
    Plan plan;
    plan_build(&plan, program, program->check);
    finding_from_slow_leak(finding, &plan, soaker.stations.items[guilty].workload, growth);
    finding_add_flavour(finding, &soaker.rig->device.description.capabilities, program);
    plan_free(&plan);
    return guilty;
}

static void report_leak(Growth growth, FindingHandler *report) {
    Finding finding;
    size_t guilty = describe_leak(growth, &finding);
    Program *program = &soaker.accounts[guilty].last;
    SoakPlace *place = &soaker.exchange->soaking.place;
    place->workload = soaker.stations.items[guilty].workload;
    place->age = soaker.accounts[guilty].age;
    program->measures_leaks = true;
    exchange_begin_batch(soaker.exchange, program);
    report(NULL, &finding);
    soaker.exchange->holds_leak = false;
}

/* The process may be killed or crash before its last look. */
static void hold_leak(void) {
    Exchange *exchange = soaker.exchange;
    Growth growth;
    exchange->holds_leak = false;
    if (soaker.rig->has_leaked || !holdings_find_leak(&soaker.holdings, true, &growth))
        return;
    describe_leak(growth, &exchange->held_leak);
    exchange->holds_leak = true;
}

static bool must_end(void) {
    return exchange_is_over(soaker.exchange) || soaker.rig->has_leaked;
}

/* Goes on to the next station that is not resting. False at the end of the cycle. */
static bool find_station(Soaking *soaking) {
    while (soaking->station < soaker.stations.count &&
           soaking->stations[soaking->station].rests_until > soaking->cycle)
        soaking->station++;
    return soaking->station < soaker.stations.count;
}

static void run_cycle(void) {
    Soaking *soaking = &soaker.exchange->soaking;
    while (!find_station(soaking)) {
        soaking->cycle++;
        soaking->station = 0;
    }
    Edition edition = repertoire_next(&soaker.repertoire);
    while (find_station(soaking) && !must_end())
        take_turn(soaking->station, edition);
    if (!find_station(soaking))
        end_cycle(edition);
}

void soaker_serve(Exchange *exchange, Rig *rig, BatchRunner *run, FindingHandler *report) {
    Soaking *soaking = &exchange->soaking;
    soaker.exchange = exchange;
    soaker.rig = rig;
    soaker.run = run;
    soaker.start = clock_now();
    soaker.stations = stations_list(exchange, rig);
    soaker.accounts = memory_zeroed(soaker.stations.count, sizeof *soaker.accounts);
    for (size_t i = 0; i < soaker.stations.count; i++)
        soaker.repertoire.varies |= !soaker.stations.items[i].fixed;
    Census room = measure_room();
    Census census = take_census();
    holdings_init(&soaker.holdings, &room, &census);
    soaking->place.seed = exchange->request.soak.seed;
    soaking->heap = soaking->resting_memory = 0;
    rig->times = &soaking->times;
    hooks_follow(&exchange->guidance);
    soaking->has_no_station = !soaker.stations.count;
    if (soaking->in_turn)
        end_turn(soaking, true);
    Growth growth;
    unsigned idle_cycles = 0;
    for (bool over = soaking->has_no_station; !over;) {
        uint64_t programs = exchange->tally.programs;
        run_cycle();
        /* A GPU fault may have kept all of them out. */
        idle_cycles = programs == exchange->tally.programs ? idle_cycles + 1 : 0;
        soaking->has_no_station = idle_cycles > LONGEST_REST_BITS;
        over = must_end() || soaking->has_no_station;
        if (!rig->has_leaked && holdings_find_leak(&soaker.holdings, over, &growth)) {
            report_leak(growth, report);
            return;
        }
        hold_leak();
    }
}
