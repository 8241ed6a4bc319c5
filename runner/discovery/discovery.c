#include "runner/discovery/discovery.h"

#include "base/memory.h"
#include "base/status.h"
#include "driver/device/pinning.h"
#include "runner/discovery/expect_driver.h"
#include "runner/discovery/prober.h"
#include "runner/discovery/xvfb.h"
#include "runner/startup_program.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static void list_devices(const Prober *prober, unsigned wanted) {
    Discovery *discovery = prober->discovery;
    Probe probes[API_COUNT];
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (wanted >> api & 1U)
            probe_start(prober, &probes[api], (Request){TASK_LIST, .apis = 1U << api});
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        if (!(wanted >> api & 1U))
            continue;
        Listing *listing = &discovery->listings[api];
        if (probe_finish(prober, &probes[api], &listing->error))
            *listing = probes[api].worker.ipc->probe.listing;
        discovery->api_reasons[api] = listing->count ? (Error){0} : listing->error;
        worker_free(&probes[api].worker);
    }
}

static void merge(Description *whole, const Description *part) {
    for (Api api = 0; api < API_COUNT; api++)
        if (part->capabilities.apis[api].usable && !whole->capabilities.apis[api].usable)
            whole->drivers[api] = part->drivers[api];
    if (*part->exporter.device.name)
        whole->exporter = part->exporter;
    capabilities_merge(&whole->capabilities, &part->capabilities);
}

static Request probe_request(const Prober *prober, Platform platform, unsigned wanted,
                             BridgeSet shared) {
    Request request = {TASK_PROBE, prober->discovery->selection, wanted, shared};
    request.selection.profiles[platform] = prober->profiles;
    for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
        request.selection.bridges[platform][profile] = shared;
    return request;
}

static bool finish_probe(const Prober *prober, Probe *probe, Error *reason) {
    bool passed = probe_finish(prober, probe, reason);
    if (passed) {
        merge(&prober->discovery->description, &probe->worker.ipc->description);
        *reason = (Error){0};
    }
    worker_free(&probe->worker);
    return passed;
}

static unsigned apis_with_devices(const Discovery *discovery) {
    unsigned present = 0;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        present |= (unsigned)(discovery->listings[api].count > 0) << api;
    return present;
}

static void probe_bridges(const Prober *prober, Platform platform, BridgeSet shared,
                          Error reasons[BRIDGE_COUNT]) {
    Discovery *discovery = prober->discovery;
    Probe probes[BRIDGE_COUNT] = {0};
    unsigned present = apis_with_devices(discovery);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        unsigned absent = bridge_set_apis(1U << bridge) & ~present;
        if (!bridge_set_has(shared, bridge))
            continue;
        if (absent)
            reasons[bridge] = discovery->listings[__builtin_ctz(absent)].error;
        else
            probe_start(prober, &probes[bridge],
                        probe_request(prober, platform,
                                      bridges[bridge].optional_importers & present, 1U << bridge));
    }
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (probes[bridge].worker.ipc)
            finish_probe(prober, &probes[bridge], &reasons[bridge]);
}

static bool display_works(const Prober *prober) {
    const char *name = getenv("DISPLAY");
    if (!name || !*name)
        return false;
    Prober guesser = *prober;
    Probe probe;
    Error reason;
    size_t omissions = prober->discovery->omission_count;
    guesser.guesses_platform = true;
    probe_start(&guesser, &probe, probe_request(&guesser, PLATFORM_GLX, 1U << API_GL, 0));
    bool works = probe_finish(&guesser, &probe, &reason);
    worker_free(&probe.worker);
    /* They may be the display's, and another is then started. */
    prober->discovery->omission_count = omissions;
    return works;
}

static bool prepare_platform(const Prober *prober, Platform platform, Error *reason) {
    const Listing *listing = &prober->discovery->listings[API_GL];
    return platform != PLATFORM_GLX || !listing->count || listing->platform == PLATFORM_GLX ||
           display_works(prober) || xvfb_start(reason);
}

/* Tries a bridge that has failed on a second platform. If it works there, so may the others, and
 * one program can then mix them. */
static void try_elsewhere(const Prober *prober, Bridge bridge, Platform platform) {
    Discovery *discovery = prober->discovery;
    Error *reasons = memory_zeroed(BRIDGE_COUNT, sizeof *reasons);
    BridgeSet others = discovery->description.capabilities.bridges;
    if (prepare_platform(prober, platform, &reasons[bridge]))
        probe_bridges(prober, platform, 1U << bridge, reasons);
    Error first = discovery->reasons[bridge];
    if (!*reasons[bridge].message) {
        discovery->reasons[bridge] = (Error){0};
        for (Bridge other = 0; other < BRIDGE_COUNT; other++)
            if (platform == PLATFORM_GLX && bridges[other].egl)
                others &= ~(1U << other);
        probe_bridges(prober, platform, others, reasons);
    } else if (strcmp(first.message, reasons[bridge].message) != 0) {
        error_set(&discovery->reasons[bridge], 0, "%.400s; and on %s: %.590s", first.message,
                  platform_names[platform], reasons[bridge].message);
    }
    free(reasons);
}

static bool has_drm_node(void) {
    glob_t nodes;
    bool found = glob("/dev/dri/{card,renderD}*", GLOB_BRACE, NULL, &nodes) == 0;
    globfree(&nodes);
    return found;
}

static void try_other_platforms(Prober prober, Platform first) {
    const Discovery *discovery = prober.discovery;
    prober.guesses_platform = true;
    if (first != PLATFORM_GBM && *discovery->reasons[BRIDGE_DMA_BUF].message && has_drm_node())
        try_elsewhere(&prober, BRIDGE_DMA_BUF, PLATFORM_GBM);
    /* NVIDIA's OpenCL shares with GLX contexts only. */
    if (first != PLATFORM_GLX &&
        string_starts_with(discovery->reasons[BRIDGE_CL_GL].message, "clCreateContext:"))
        try_elsewhere(&prober, BRIDGE_CL_GL, PLATFORM_GLX);
}

static void probe_apis(const Prober *prober, Platform platform, unsigned wanted) {
    Discovery *discovery = prober->discovery;
    const Capabilities *capabilities = &discovery->description.capabilities;
    const GlConfig *gl_configs = capabilities->gl_configs[platform];
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        bool opened = api == API_GL
                          ? gl_configs[PROFILE_CORE].usable || gl_configs[PROFILE_ES].usable
                          : capabilities->apis[api].usable;
        if (!((wanted & apis_with_devices(discovery)) >> api & 1U) || opened)
            continue;
        Probe probe;
        probe_start(prober, &probe, probe_request(prober, platform, 1U << api, 0));
        finish_probe(prober, &probe, &discovery->api_reasons[api]);
    }
}

static void select_what_works(Discovery *discovery, unsigned wanted) {
    Capabilities *capabilities = &discovery->description.capabilities;
    /* An API that was opened only as an importer, and imports nothing, plays no part. */
    wanted |= capabilities_apis(capabilities, ALL_BRIDGES);
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        capabilities->apis[api].usable &= wanted >> api & 1U;
    discovery->selection.discovered = *capabilities;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            const GlConfig *gl_config = &capabilities->gl_configs[platform][profile];
            discovery->selection.profiles[platform] |= (unsigned)gl_config->usable << profile;
            discovery->selection.bridges[platform][profile] = gl_config->bridges;
        }
    }
}

static bool choose_devices(Discovery *discovery, const DeviceOptions *device_options, unsigned used,
                           Error *error) {
    if (!device_options->gpu)
        return matching_select(discovery->listings, device_options, &discovery->selection, error);
    bool pinned =
        pinning_select(discovery->listings, device_options, used, &discovery->selection, error);
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (!discovery->listings[api].count)
            discovery->api_reasons[api] = discovery->listings[api].error;
    return pinned;
}

static Discovery *take(bool forks, const DeviceOptions *device_options, BridgeSet shared,
                       unsigned wanted, Error *error) {
    Discovery *discovery = memory_zeroed(1, sizeof *discovery);
    Prober prober = {discovery, forks,
                     device_options->profiles ? device_options->profiles
                                              : (1U << PROFILE_COUNT) - 1};
    const Listing *gl = &discovery->listings[API_GL];
    unsigned used = wanted | bridge_set_apis(shared);
    prober.used = used;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        prober.used |= bridge_set_has(shared, bridge) ? bridges[bridge].optional_importers : 0;
    discovery->is_narrowed = device_options->profiles || device_options->platforms;
    discovery->requested_profiles = prober.profiles;
    discovery->description.capabilities.apis[API_HOST].usable = true;
    list_devices(&prober, ~0U);
    if (!gl->count && !(device_options->platforms & ~(1U << PLATFORM_GLX)) && xvfb_start(NULL))
        list_devices(&prober, 1U << API_GL);
    if (!choose_devices(discovery, device_options, used, error)) {
        free(discovery);
        return NULL;
    }
    Platform platform = device_options->platforms
                            ? (Platform)__builtin_ctz(device_options->platforms)
                            : gl->platform;
    if (prepare_platform(&prober, platform, &discovery->api_reasons[API_GL])) {
        probe_bridges(&prober, platform, shared, discovery->reasons);
    } else {
        wanted &= ~(1U << API_GL);
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            if (bridge_set_has(shared, bridge))
                discovery->reasons[bridge] = discovery->api_reasons[API_GL];
    }
    if (!device_options->platforms && gl->count)
        try_other_platforms(prober, platform);
    probe_apis(&prober, platform, wanted);
    select_what_works(discovery, wanted);
    for (size_t i = 0; i < discovery->failure_count; i++)
        finding_note_unadvertised(&discovery->failures[i].finding,
                                  &discovery->description.capabilities);
    if (!device_options->expected ||
        expect_driver_check(device_options->expected, &discovery->description, used, error))
        return discovery;
    free(discovery);
    return NULL;
}

Discovery *discovery_take(const DeviceOptions *device_options, BridgeSet shared, unsigned wanted,
                          Error *error) {
    return take(false, device_options, shared, wanted, error);
}

Discovery *discovery_take_in_forks(const DeviceOptions *device_options, BridgeSet shared,
                                   Error *error) {
    return take(true, device_options, shared, 0, error);
}

void discovery_print_gl_configs(const Discovery *discovery, BridgeSet shared, Text *text) {
    const char *separator = "";
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        bool named = false;
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            if (!(discovery->selection.bridges[platform][profile] & shared))
                continue;
            if (!named)
                text_format(text, "%s%s (", separator, platform_names[platform]);
            text_format(text, "%s%s", named ? ", " : "", profile_names[profile]);
            named = true;
            separator = ", ";
        }
        text_add(text, named ? ")" : "");
    }
}

Discovery *discovery_narrow(const Discovery *whole, BridgeSet shared) {
    Discovery *discovery = memory_copy(whole, sizeof *whole);
    Selection *selection = &discovery->selection;
    discovery->description.capabilities =
        capabilities_restrict(whole->description.capabilities, shared);
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        BridgeSet there = 0;
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            there |= selection->bridges[platform][profile] &= shared;
        if (!there)
            selection->profiles[platform] = 0;
    }
    return discovery;
}

void discovery_tell_failures(const Discovery *discovery) {
    for (size_t i = 0; discovery && i < discovery->failure_count; i++)
        complain(STATUS_CLEAN, "a bug at start-up, which `fencepost fuzz` would save: %s",
                 discovery->failures[i].finding.symptom);
}

const Omission *discovery_find_omission(const Discovery *discovery, const StartupTrial *part) {
    for (size_t i = 0; i < discovery->omission_count; i++)
        if (startup_same_part(&discovery->omissions[i].trial, part))
            return &discovery->omissions[i];
    return NULL;
}

static void assume_api(Discovery *discovery, Api api) {
    const Listing *listing = &discovery->listings[api];
    Description *description = &discovery->description;
    if (description->capabilities.apis[api].usable)
        return;
    description->capabilities.apis[api] = capabilities_unlimited().apis[api];
    if (listing->count)
        description->drivers[api].device = listing->devices[discovery->selection.index[api]];
}

/* What its program needs is assumed too, since a part that has failed may have hidden others. */
static void assume_part(Discovery *discovery, const StartupTrial *part) {
    Capabilities *capabilities = &discovery->description.capabilities;
    GlConfig *gl_config = &capabilities->gl_configs[part->platform][part->profile];
    FormatSet format = (FormatSet)1 << (part->kind == TRIAL_FORMAT ? part->format : FORMAT_RGBA8);
    Program program;
    startup_program(part, &program);
    unsigned used = program_used_apis(&program) | bridge_set_apis(part->bridge);
    program_free(&program);
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        if (used >> api & 1U) {
            assume_api(discovery, api);
            capabilities->apis[api].imported_formats |= part->api == api ? format : 0;
        }
    }
    if (!(used >> API_GL & 1U))
        return;
    gl_config->usable = true;
    gl_config->formats |= format;
    gl_config->abilities |= (AbilitySet)1 << part->ability;
    gl_config->bridges |= part->bridge;
    gl_config->bufferless &= part->kind == TRIAL_BUFFERS ? ~part->bridge : ALL_BRIDGES;
    capabilities->bridges |= part->bridge;
    capabilities->max_storage_size = MAX(capabilities->max_storage_size, 1U << 20);
    if (part->bridge && part->kind != TRIAL_BUFFERS)
        gl_config->shared_formats[__builtin_ctz(part->bridge)] |= format;
}

Discovery *discovery_assume_failed_parts(const Discovery *whole) {
    Discovery *discovery = memory_copy(whole, sizeof *whole);
    for (size_t i = 0; i < discovery->omission_count; i++)
        if (discovery->omissions[i].is_bug)
            assume_part(discovery, &discovery->omissions[i].trial);
    select_what_works(discovery, ~0U);
    return discovery;
}
