/* fencepost fuzz */
#include "base/interrupt.h"
#include "cli/common/run_campaign.h"

#include <stdlib.h>

static Status fuzz_on(const Options *options, const Discovery *discovery, KnownList *known,
                      const FilterOptions *filter_options) {
    CampaignOptions how = run_campaign_options(options, filter_options);
    return run_campaign(options, &how, discovery, known, NULL);
}

static Status fuzz(const Options *options) {
    KnownList known = {0};
    Error error;
    Status status = STATUS_BAD_INPUT;
    FilterOptions *filter_options =
        filter_options_read(options->focus, options->exclude, options->from);
    if (filter_options && known_load(options->known.items, options->known.count, &known)) {
        interrupt_watch();
        Discovery *discovery = discovery_take(&options->device_options, options_bridges(options),
                                              background_load_apis(options->load), &error);
        status = discovery ? fuzz_on(options, discovery, &known, filter_options)
                           : complain(status, "%s", error.message);
        free(discovery);
    }
    known_free(&known);
    free(filter_options);
    return status;
}

const Command fuzz_command = {
    .name = "fuzz",
    .summary = "Generate programs, run them on the drivers, and save those that fail.",
    .examples = "  fencepost fuzz --time 8h --out night\n"
                "  fencepost fuzz --time 10m --bridge cuda-gl --focus copy+image\n",
    .flags = FLAG(TIME) | FLAG(RUNS) | FLAG(BRIDGE) | FLAG(SEED) | FLAG(JOBS) | FLAG(LANES) |
             FLAG(KNOWN) | FLAG(OUT) | FLAG(TASK) | FLAG(UNTIL_FINDING) | FLAG(BLIND) | FLAG(LOAD) |
             FLAG(TIMEOUT) | FLAG(FOCUS) | FLAG(EXCLUDE) | FLAG(FROM) | FLAG(MINIMIZE) |
             FLAG(MEMORY_LIMIT) | FLAG(ON_GPU_FAULT) | FLAG(EXPECT_BRIDGES) | DEVICE_FLAGS,
    .run = fuzz,
};
