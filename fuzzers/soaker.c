#include "fuzzers/soaker.h"

#include "base/clock.h"
#include "fuzzers/hooks.h"
#include "triage/trend.h"

#include <stdlib.h>
#include <sys/resource.h>

/* The first turn compiles. The median of the next few stands for a young process. */
enum { TIMED_TURNS = 5, LONGEST_REST_BITS = 10 };

/* Less growth than this, over three eighths of a soak, could be a driver's thread falling behind,
 * or the allocator. OpenCL's references are counted only for one program at a time. */
static const double least_growths[RESOURCE_COUNT] = {
    [RESOURCE_DESCRIPTORS] = 6, [RESOURCE_HEAP] = 2 << 20, [RESOURCE_MAPPINGS] = 32 << 20};
/* Until it has levelled off, a cache looks like a leak. So the verdict waits for the end of the
 * soak, unless the growth comes to more than a cache could. */
enum { MOST_DESCRIPTORS = 512, MOST_BYTES = 1 << 30 };

typedef struct {
    uint64_t turns, age;
    double first_seconds[TIMED_TURNS];
    Trend gains[RESOURCE_COUNT]; /* the sum of what its turns have added */
    double sums[RESOURCE_COUNT];
    Program last;
} Account;

static struct {
    Exchange *exchange;
    Rig *rig;
    BatchRunner *run;
    Stations stations;
    Account *accounts, *current;
    double start;
    Census census;
    Trend trends[RESOURCE_COUNT];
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

static void note_gains(Account *account) {
    Census before = soaker.census;
    soaker.census = census_take(&soaker.rig->device);
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        account->sums[resource] += (double)(soaker.census.held[resource] - before.held[resource]);
    soaker.exchange->soaking.heap = (uint64_t)soaker.census.held[RESOURCE_HEAP];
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

static void take_turn(size_t index) {
    Exchange *exchange = soaker.exchange;
    Soaking *soaking = &exchange->soaking;
    const Station *station = &soaker.stations.items[index];
    Account *account = soaker.current = &soaker.accounts[index];
    Random random = {random_mix(random_mix(soaking->place.seed, soaking->cycle), index)};
    uint64_t reports = exchange->reports;
    double start = clock_now();
    soaking->place.workload = station->workload;
    soaking->place.age = account->age;
    soaking->in_turn = true;
    station_take_turn(station, exchange, soaker.rig, random, run_in_place);
    bool failed = exchange->reports != reports;
    account->age = !failed && station->fixed && station->fixed->keeper ? account->age + 1 : 0;
    if (station->fixed && !failed)
        note_pace(account, clock_now() - start);
    note_gains(account);
    end_turn(soaking, failed);
    soaking->turns_ended++;
}

static void end_cycle(void) {
    Soaking *soaking = &soaker.exchange->soaking;
    soaking->cycle++;
    soaking->station = 0;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        trend_add(&soaker.trends[resource], (double)soaker.census.held[resource]);
        for (size_t i = 0; i < soaker.stations.count; i++)
            trend_add(&soaker.accounts[i].gains[resource], soaker.accounts[i].sums[resource]);
    }
}

static double most_growth(Resource resource) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (double)(resource == RESOURCE_DESCRIPTORS
                        ? MIN(limit.rlim_cur / 4, MOST_DESCRIPTORS)
                        : MIN(soaker.exchange->memory_limit / 4, MOST_BYTES));
}

static void report_leak(Growth growth, FindingHandler *report) {
    size_t guilty = 0;
    for (size_t i = 1; i < soaker.stations.count; i++)
        if (trend_growth(&soaker.accounts[i].gains[growth.resource]) >
            trend_growth(&soaker.accounts[guilty].gains[growth.resource]))
            guilty = i;
    Finding finding;
    Program *program = &soaker.accounts[guilty].last;
    Workload workload = soaker.stations.items[guilty].workload;
    program->measures_leaks = true;
    exchange_retire_batch(soaker.exchange);
    exchange_add_program(soaker.exchange, program);
    Trial *trial = trial_new(program);
    finding_from_slow_leak(&finding, &trial->plan, workload, growth);
    finding_add_flavour(&finding, &soaker.rig->device.description.capabilities, &trial->program);
    soaker.exchange->soaking.place.workload = workload;
    report(NULL, &finding);
    trial_free(trial);
}

/* An object that leaks takes memory too, so only the first resource that leaks is reported. */
static bool look_for_leak(bool is_last_look, FindingHandler *report) {
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const Trend *trend = &soaker.trends[resource];
        if (least_growths[resource] == 0 ||
            (!is_last_look && trend_growth(trend) < most_growth(resource)))
            continue;
        double rate = trend_steady_rate(trend, least_growths[resource]);
        if (rate > 0) {
            report_leak((Growth){resource, rate, (uint32_t)trend->readings}, report);
            return true;
        }
    }
    return false;
}

/* False if every station is resting. */
static bool run_cycle(void) {
    Soaking *soaking = &soaker.exchange->soaking;
    bool any = false;
    while (soaking->station < soaker.stations.count && !soak_is_over(soaker.exchange) &&
           !soaker.rig->has_leaked) {
        if (soaking->stations[soaking->station].rests_until > soaking->cycle) {
            soaking->station++;
            continue;
        }
        take_turn(soaking->station);
        any = true;
    }
    return any;
}

void soaker_serve(Exchange *exchange, Rig *rig, BatchRunner *run, FindingHandler *report) {
    Soaking *soaking = &exchange->soaking;
    soaker.exchange = exchange;
    soaker.rig = rig;
    soaker.run = run;
    soaker.start = clock_now();
    soaker.stations = stations_list(exchange, rig);
    soaker.accounts = memory_zeroed(soaker.stations.count, sizeof *soaker.accounts);
    soaker.census = census_take(&rig->device);
    soaking->place.seed = exchange->request.soak.seed;
    rig->times = &soaking->times;
    hooks_follow(&exchange->guidance);
    soaking->has_no_station = !soaker.stations.count;
    if (soaking->in_turn)
        end_turn(soaking, true);
    for (bool over = soaking->has_no_station; !over;) {
        bool any = run_cycle();
        if (!any) {
            soaking->cycle++;
            soaking->station = 0;
        } else if (soaking->station == soaker.stations.count) {
            end_cycle();
        }
        over = soak_is_over(exchange);
        over = rig->has_leaked || look_for_leak(over, report) || over;
    }
}
