/* fencepost soak */
#include "base/interrupt.h"
#include "cli/common/multi_gpu.h"
#include "cli/common/preflight.h"
#include "cli/common/run_campaign.h"
#include "runner/supervisor/footprint.h"

#include <stdio.h>
#include <stdlib.h>

/* Enough to cut up a heap, and within what a small board or a shared GPU has to spare. */
enum { USUAL_PRESSURE_SHARE = 16 };
/* Copies in host memory: the model's, and the objects or a driver's staging of them. */
enum { LEAST_PRESSURE_COPIES = 2 };

typedef struct {
    SoakSetup setup;
    KnownList *known;
    const FilterOptions *filter_options;
} Soak;

static unsigned workloads_of(const Options *options) {
    return options->workloads || options->input_count ? options->workloads : MIXED_WORKLOADS;
}

/* In MiB. The default gives way where memory is short. */
static uint64_t pressure_of(const Options *options) {
    uint64_t room = options->memory_limit ? options->memory_limit : footprint_of_machine() >> 20;
    return options->pressure ? options->pressure
                             : MAX(MIN(room / USUAL_PRESSURE_SHARE, USUAL_PRESSURE_MEBIBYTES), 1);
}

static bool check_pressure(const Options *options) {
    unsigned long long needed = LEAST_PRESSURE_COPIES * options->pressure;
    unsigned long long machine = footprint_of_machine() >> 20;
    unsigned long long limit = options->memory_limit;
    bool is_limited = limit && limit < machine;
    if (options->pressure && !(workloads_of(options) >> WORKLOAD_PRESSURE & 1U))
        complain(STATUS_BAD_INPUT, "--pressure is for the pressure profile: add it to --profile");
    else if (needed > (is_limited ? limit : machine))
        complain(STATUS_BAD_INPUT,
                 "--pressure: checking that much takes %llu MiB of the host's memory, and %s %llu",
                 needed, is_limited ? "the --memory-limit is" : "this machine has",
                 is_limited ? limit : machine);
    else
        return true;
    return false;
}

/* Refuse at once if any given program cannot run, and not after days of soaking without it. */
static Status admit_all(const Preflight *preflight, Soak *soak) {
    size_t admitted = preflight_inputs(preflight, soak->setup.inputs);
    if (admitted == soak->setup.count)
        return STATUS_CLEAN;
    return admitted
               ? complain(STATUS_BAD_INPUT, "nothing was soaked: leave out what cannot run here")
               : STATUS_CANNOT_RUN;
}

static Status soak_on(const Options *options, Soak *soak, const Discovery *discovery,
                      SoakOrder order) {
    CampaignOptions how = run_campaign_options(options, soak->filter_options);
    order.seed = how.seed;
    order.width = (uint32_t)options->lanes;
    order.pressure = pressure_of(options) << 20;
    for (size_t i = 0; i < soak->setup.count; i++)
        order.apis |= program_used_apis(&soak->setup.inputs[i].program);
    how.soak = order;
    how.until_finding = options->stops_on_finding;
    return run_campaign(options, &how, discovery, soak->known, &soak->setup);
}

static Status soak_device(const Options *options, int device, void *context) {
    Soak *soak = context;
    Error error;
    SoakOrder order = {workloads_of(options)};
    Preflight preflight = {options, .apis = background_load_apis(options->load)};
    if (order.workloads)
        order.bridges = preflight.bridges = options_bridges(options);
    order.workloads |= soak->setup.count ? 1U << WORKLOAD_GIVEN : 0;
    preflight_count_needs(&preflight, soak->setup.inputs);
    snprintf(soak->setup.heartbeat, sizeof soak->setup.heartbeat,
             device == NO_DEVICE ? "heartbeat%s%s.json" : "heartbeat%s%s-%d.json",
             options->task ? "-" : "", options->task ? options->task : "", device);
    preflight.discovery = discovery_take(
        &options->device_options, preflight.bridges | options->bridges | options->expected_bridges,
        preflight.apis, &error);
    Status status = preflight.discovery ? admit_all(&preflight, soak)
                                        : complain(STATUS_BAD_INPUT, "%s", error.message);
    soak->setup.refusal = status;
    if (preflight.discovery && (!status || preflight.discovery->failure_count))
        status = soak_on(options, soak, preflight.discovery, order);
    free(preflight.discovery);
    return status;
}

static Status soak_all(const Options *options) {
    KnownList known = {0};
    char *excluded = string_format(SOAK_EXCLUDED "%s%s", options->exclude ? "," : "",
                                   options->exclude ? options->exclude : "");
    FilterOptions *filter_options = filter_options_read(NULL, excluded, NULL);
    /* The soak lists its own part apart from the user's. */
    if (filter_options)
        string_copy_plain(filter_options->exclude, sizeof filter_options->exclude,
                          options->exclude ? options->exclude : "");
    Soak soak = {{memory_zeroed(options->input_count, sizeof(Input)), options->input_count},
                 &known,
                 filter_options};
    bool sound = filter_options && check_pressure(options) &&
                 known_load(options->known.items, options->known.count, &known);
    for (size_t i = 0; i < soak.setup.count; i++)
        sound &= input_load(options->inputs[i], &soak.setup.inputs[i]);
    interrupt_watch();
    Status status = sound ? multi_gpu_run(options, soak_device, &soak) : STATUS_BAD_INPUT;
    for (size_t i = 0; i < soak.setup.count; i++)
        input_free(&soak.setup.inputs[i]);
    free(soak.setup.inputs);
    known_free(&known);
    free(filter_options);
    free(excluded);
    return status;
}

const Command soak_command = {
    .name = "soak",
    .summary =
        "Keep one driver process busy and checked, and watch it age.\n"
        "It loops the programs that it is given, and otherwise runs every profile.\n"
        "--lanes is also how many objects the ping-pong has in flight (default: 256 on a GPU,\n"
        "and 32 on the CPU).",
    .examples = "  fencepost soak --time 3d --devices all --out soak\n",
    .flags = FLAG(TIME) | FLAG(RUNS) | FLAG(BRIDGE) | FLAG(SEED) | FLAG(LANES) | FLAG(KNOWN) |
             FLAG(OUT) | FLAG(TASK) | FLAG(PROFILE) | FLAG(PRESSURE) | FLAG(ON_FINDING) |
             FLAG(DEVICES) | FLAG(LOAD) | FLAG(TIMEOUT) | FLAG(EXCLUDE) | FLAG(MEMORY_LIMIT) |
             FLAG(MINIMIZE) | FLAG(ON_GPU_FAULT) | FLAG(EXPECT_BRIDGES) | DEVICE_FLAGS,
    .max_inputs = MAX_GIVEN,
    .run = soak_all,
};
