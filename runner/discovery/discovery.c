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

static void list_devices(const Surveyor *surveyor, unsigned wanted) {
    Survey *survey = surveyor->survey;
    Probe probes[API_COUNT];
    for (Api api = API_GL; api < API_COUNT; api++)
        if (wanted >> api & 1U)
            probe_start(surveyor, &probes[api], (Request){TASK_LIST, .apis = 1U << api});
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (!(wanted >> api & 1U))
            continue;
        Listing *listing = &survey->listings[api];
        if (probe_finish(surveyor, &probes[api], &listing->problem))
            *listing = probes[api].worker.exchange->listing;
        survey->api_reasons[api] = listing->count ? (Problem){0} : listing->problem;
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

static Request probe_request(const Surveyor *surveyor, Platform platform, unsigned wanted,
                             BridgeSet shared) {
    Request request = {TASK_PROBE, surveyor->survey->selection, wanted, shared};
    request.selection.profiles[platform] = surveyor->profiles;
    for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
        request.selection.bridges[platform][profile] = shared;
    return request;
}

static bool finish_probe(const Surveyor *surveyor, Probe *probe, Problem *reason) {
    bool passed = probe_finish(surveyor, probe, reason);
    if (passed) {
        merge(&surveyor->survey->description, &probe->worker.exchange->description);
        *reason = (Problem){0};
    }
    worker_free(&probe->worker);
    return passed;
}

static unsigned apis_with_devices(const Survey *survey) {
    unsigned present = 0;
    for (Api api = API_GL; api < API_COUNT; api++)
        present |= (unsigned)(survey->listings[api].count > 0) << api;
    return present;
}

static void probe_bridges(const Surveyor *surveyor, Platform platform, BridgeSet shared,
                          Problem reasons[BRIDGE_COUNT]) {
    Survey *survey = surveyor->survey;
    Probe probes[BRIDGE_COUNT] = {0};
    unsigned present = apis_with_devices(survey);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        unsigned absent = bridge_set_apis(1U << bridge) & ~present;
        if (!bridge_set_has(shared, bridge))
            continue;
        if (absent)
            reasons[bridge] = survey->listings[__builtin_ctz(absent)].problem;
        else
            probe_start(surveyor, &probes[bridge],
                        probe_request(surveyor, platform, bridges[bridge].importers & present,
                                      1U << bridge));
    }
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (probes[bridge].worker.exchange)
            finish_probe(surveyor, &probes[bridge], &reasons[bridge]);
}

static bool display_works(const Surveyor *surveyor) {
    const char *name = getenv("DISPLAY");
    if (!name || !*name)
        return false;
    Surveyor guesser = *surveyor;
    Probe probe;
    Problem reason;
    size_t omissions = surveyor->survey->omission_count;
    guesser.guesses_platform = true;
    probe_start(&guesser, &probe, probe_request(&guesser, PLATFORM_GLX, 1U << API_GL, 0));
    bool works = probe_finish(&guesser, &probe, &reason);
    worker_free(&probe.worker);
    /* They may be the display's, and another is then started. */
    surveyor->survey->omission_count = omissions;
    return works;
}

static bool prepare_platform(const Surveyor *surveyor, Platform platform, Problem *reason) {
    const Listing *listing = &surveyor->survey->listings[API_GL];
    return platform != PLATFORM_GLX || !listing->count || listing->platform == PLATFORM_GLX ||
           display_works(surveyor) || xvfb_start(reason);
}

/* Tries a bridge that has failed on a second platform. If it works there, so may the others, and
 * one program can then mix them. */
static void try_elsewhere(const Surveyor *surveyor, Bridge bridge, Platform platform) {
    Survey *survey = surveyor->survey;
    Problem *reasons = memory_zeroed(BRIDGE_COUNT, sizeof *reasons);
    BridgeSet others = survey->description.capabilities.bridges;
    if (prepare_platform(surveyor, platform, &reasons[bridge]))
        probe_bridges(surveyor, platform, 1U << bridge, reasons);
    Problem first = survey->reasons[bridge];
    if (!*reasons[bridge].message) {
        survey->reasons[bridge] = (Problem){0};
        for (Bridge other = 0; other < BRIDGE_COUNT; other++)
            if (platform == PLATFORM_GLX && bridges[other].egl)
                others &= ~(1U << other);
        probe_bridges(surveyor, platform, others, reasons);
    } else if (strcmp(first.message, reasons[bridge].message) != 0) {
        refuse(&survey->reasons[bridge], 0, "%.400s; and on %s: %.590s", first.message,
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

static void try_other_platforms(Surveyor surveyor, Platform first) {
    const Survey *survey = surveyor.survey;
    surveyor.guesses_platform = true;
    if (first != PLATFORM_GBM && *survey->reasons[BRIDGE_DMA_BUF].message && has_drm_node())
        try_elsewhere(&surveyor, BRIDGE_DMA_BUF, PLATFORM_GBM);
    /* NVIDIA's OpenCL shares with GLX contexts only. */
    if (first != PLATFORM_GLX &&
        string_starts_with(survey->reasons[BRIDGE_CL_GL].message, "clCreateContext:"))
        try_elsewhere(&surveyor, BRIDGE_CL_GL, PLATFORM_GLX);
}

static void probe_apis(const Surveyor *surveyor, Platform platform, unsigned wanted) {
    Survey *survey = surveyor->survey;
    const Capabilities *capabilities = &survey->description.capabilities;
    const Flavour *flavours = capabilities->flavours[platform];
    for (Api api = API_GL; api < API_COUNT; api++) {
        bool opened = api == API_GL ? flavours[PROFILE_CORE].usable || flavours[PROFILE_ES].usable
                                    : capabilities->apis[api].usable;
        if (!((wanted & apis_with_devices(survey)) >> api & 1U) || opened)
            continue;
        Probe probe;
        probe_start(surveyor, &probe, probe_request(surveyor, platform, 1U << api, 0));
        finish_probe(surveyor, &probe, &survey->api_reasons[api]);
    }
}

static void select_what_works(Survey *survey, unsigned wanted) {
    Capabilities *capabilities = &survey->description.capabilities;
    /* An API that was opened only as an importer, and imports nothing, plays no part. */
    wanted |= capabilities_apis(capabilities, ALL_BRIDGES);
    for (Api api = API_GL; api < API_COUNT; api++)
        capabilities->apis[api].usable &= wanted >> api & 1U;
    survey->selection.surveyed = *capabilities;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            const Flavour *flavour = &capabilities->flavours[platform][profile];
            survey->selection.profiles[platform] |= (unsigned)flavour->usable << profile;
            survey->selection.bridges[platform][profile] = flavour->bridges;
        }
    }
}

static bool choose_devices(Survey *survey, const Wishes *wishes, unsigned used, Problem *problem) {
    if (!wishes->gpu)
        return matching_select(survey->listings, wishes, &survey->selection, problem);
    bool pinned = pinning_select(survey->listings, wishes, used, &survey->selection, problem);
    for (Api api = API_GL; api < API_COUNT; api++)
        if (!survey->listings[api].count)
            survey->api_reasons[api] = survey->listings[api].problem;
    return pinned;
}

static Survey *take(bool forks, const Wishes *wishes, BridgeSet shared, unsigned wanted,
                    Problem *problem) {
    Survey *survey = memory_zeroed(1, sizeof *survey);
    Surveyor surveyor = {survey, forks,
                         wishes->profiles ? wishes->profiles : (1U << PROFILE_COUNT) - 1};
    const Listing *gl = &survey->listings[API_GL];
    unsigned used = wanted | bridge_set_apis(shared);
    surveyor.used = used;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        surveyor.used |= bridge_set_has(shared, bridge) ? bridges[bridge].importers : 0;
    survey->is_narrowed = wishes->profiles || wishes->platforms;
    survey->wished_profiles = surveyor.profiles;
    survey->description.capabilities.apis[API_HOST].usable = true;
    list_devices(&surveyor, ~0U);
    if (!gl->count && !(wishes->platforms & ~(1U << PLATFORM_GLX)) && xvfb_start(NULL))
        list_devices(&surveyor, 1U << API_GL);
    if (!choose_devices(survey, wishes, used, problem)) {
        free(survey);
        return NULL;
    }
    Platform platform =
        wishes->platforms ? (Platform)__builtin_ctz(wishes->platforms) : gl->platform;
    if (prepare_platform(&surveyor, platform, &survey->api_reasons[API_GL])) {
        probe_bridges(&surveyor, platform, shared, survey->reasons);
    } else {
        wanted &= ~(1U << API_GL);
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            if (bridge_set_has(shared, bridge))
                survey->reasons[bridge] = survey->api_reasons[API_GL];
    }
    if (!wishes->platforms && gl->count)
        try_other_platforms(surveyor, platform);
    probe_apis(&surveyor, platform, wanted);
    select_what_works(survey, wanted);
    for (size_t i = 0; i < survey->failure_count; i++)
        finding_note_unadvertised(&survey->failures[i].finding, &survey->description.capabilities);
    if (!wishes->expected ||
        expectation_check(wishes->expected, &survey->description, used, problem))
        return survey;
    free(survey);
    return NULL;
}

Survey *survey_take(const Wishes *wishes, BridgeSet shared, unsigned wanted, Problem *problem) {
    return take(false, wishes, shared, wanted, problem);
}

Survey *survey_take_in_forks(const Wishes *wishes, BridgeSet shared, Problem *problem) {
    return take(true, wishes, shared, 0, problem);
}

void survey_print_flavours(const Survey *survey, BridgeSet shared, Text *text) {
    const char *separator = "";
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        bool named = false;
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            if (!(survey->selection.bridges[platform][profile] & shared))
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

Survey *survey_narrow(const Survey *whole, BridgeSet shared) {
    Survey *survey = memory_copy(whole, sizeof *whole);
    Selection *selection = &survey->selection;
    survey->description.capabilities =
        capabilities_restrict(whole->description.capabilities, shared);
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        BridgeSet there = 0;
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            there |= selection->bridges[platform][profile] &= shared;
        if (!there)
            selection->profiles[platform] = 0;
    }
    return survey;
}

void survey_tell_failures(const Survey *survey) {
    for (size_t i = 0; survey && i < survey->failure_count; i++)
        complain(STATUS_CLEAN, "a bug at start-up, which `fencepost fuzz` would save: %s",
                 survey->failures[i].finding.symptom);
}

const Omission *survey_find_omission(const Survey *survey, const StartupTrial *part) {
    for (size_t i = 0; i < survey->omission_count; i++)
        if (startup_same_part(&survey->omissions[i].trial, part))
            return &survey->omissions[i];
    return NULL;
}

static void assume_api(Survey *survey, Api api) {
    const Listing *listing = &survey->listings[api];
    Description *description = &survey->description;
    if (description->capabilities.apis[api].usable)
        return;
    description->capabilities.apis[api] = capabilities_unlimited().apis[api];
    if (listing->count)
        description->drivers[api].device = listing->devices[survey->selection.index[api]];
}

/* What its program needs is assumed too, since a part that has failed may have hidden others. */
static void assume_part(Survey *survey, const StartupTrial *part) {
    Capabilities *capabilities = &survey->description.capabilities;
    Flavour *flavour = &capabilities->flavours[part->platform][part->profile];
    FormatSet format = (FormatSet)1 << (part->kind == TRIAL_FORMAT ? part->format : FORMAT_RGBA8);
    Program program;
    startup_program(part, &program);
    unsigned used = program_used_apis(&program) | bridge_set_apis(part->bridge);
    program_free(&program);
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (used >> api & 1U) {
            assume_api(survey, api);
            capabilities->apis[api].imported_formats |= part->api == api ? format : 0;
        }
    }
    if (!(used >> API_GL & 1U))
        return;
    flavour->usable = true;
    flavour->formats |= format;
    flavour->abilities |= (AbilitySet)1 << part->ability;
    flavour->bridges |= part->bridge;
    flavour->bufferless &= part->kind == TRIAL_BUFFERS ? ~part->bridge : ALL_BRIDGES;
    capabilities->bridges |= part->bridge;
    capabilities->max_storage_size = MAX(capabilities->max_storage_size, 1U << 20);
    if (part->bridge && part->kind != TRIAL_BUFFERS)
        flavour->shared_formats[__builtin_ctz(part->bridge)] |= format;
}

Survey *survey_assume_failed_parts(const Survey *whole) {
    Survey *survey = memory_copy(whole, sizeof *whole);
    for (size_t i = 0; i < survey->omission_count; i++)
        if (survey->omissions[i].is_bug)
            assume_part(survey, &survey->omissions[i].trial);
    select_what_works(survey, ~0U);
    return survey;
}
