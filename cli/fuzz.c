/* fencepost fuzz */
#include "base/interrupt.h"
#include "cli/common/run_campaign.h"

#include <stdlib.h>

static Status fuzz_on(const Options *options, const Survey *survey, const KnownList *known,
                      const Bearing *bearing) {
    CampaignOptions how = conduct_options(options, survey, bearing);
    return conduct(options, &how, survey, known, NULL);
}

static Status fuzz(const Options *options) {
    KnownList known = {0};
    Problem problem;
    Status status = STATUS_BAD_INPUT;
    Bearing *bearing = bearing_read(options->focus, options->exclude, options->from);
    if (bearing && known_load(options->known, &known)) {
        interrupt_watch();
        Survey *survey = survey_take(&options->wishes, options_bridges(options),
                                     load_apis(options->load), &problem);
        status = survey ? fuzz_on(options, survey, &known, bearing)
                        : complain(status, "%s", problem.message);
        free(survey);
    }
    known_free(&known);
    free(bearing);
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
