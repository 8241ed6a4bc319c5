#include "triage/survey.h"

#include "base/memory.h"
#include "driver/pinning.h"
#include "triage/expectation.h"
#include "triage/probe.h"
#include "triage/supervisor.h"
#include "triage/xvfb.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Survey *survey;
    bool forks;
    unsigned profiles; /* to try, as a bit for each */
} Surveyor;

/* A trial says there why it left out an optional part. */
static void show_output(const Worker *worker) {
    Text output = {0};
    worker_output(worker, 1 << 16, &output);
    fputs(text_string(&output), stderr);
    text_free(&output);
}

/* False, with the reason, unless the worker did its task. */
static bool collect(Worker *worker, Problem *reason) {
    Event event = worker_await(worker);
    const Exchange *exchange = worker->exchange;
    if (getenv("FENCEPOST_VERBOSE"))
        show_output(worker);
    if (event == EVENT_FINISHED) {
        if (exchange->refused)
            *reason = exchange->problem;
        return !exchange->refused;
    }
    Text output = {0};
    char last_words[200];
    worker_output(worker, sizeof last_words - 1, &output);
    if (output.size && output.bytes[output.size - 1] == '\n')
        output.bytes[--output.size] = '\0';
    string_copy_plain(last_words, sizeof last_words, text_string(&output));
    text_free(&output);
    /* PoCL accepts a GL context, and ends the process when it is given a buffer. */
    bool unshared = string_starts_with(exchange->beacon.call, "clCreateFromGL");
    return refuse(
        reason, 0, "a trial %s%s at %.47s%s%s%s", event == EVENT_HUNG ? "hung" : "ended with ",
        event == EVENT_HUNG ? "" : worker->ending,
        *exchange->beacon.call ? exchange->beacon.call : "start-up", *last_words ? ": " : "",
        last_words, unshared ? "; it takes an OpenCL driver with cl_khr_gl_sharing" : "");
}

static void start(const Surveyor *surveyor, Worker *worker, Request request) {
    worker_init(worker, &request, DEFAULT_TIMEOUT_SECONDS);
    worker->serve = surveyor->forks ? probe_serve : NULL;
    worker_start(worker);
}

static void list_devices(const Surveyor *surveyor, unsigned wanted) {
    Survey *survey = surveyor->survey;
    Worker workers[API_COUNT];
    for (Api api = API_GL; api < API_COUNT; api++)
        if (wanted >> api & 1U)
            start(surveyor, &workers[api], (Request){TASK_LIST, .apis = 1U << api});
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (!(wanted >> api & 1U))
            continue;
        Listing *listing = &survey->listings[api];
        if (collect(&workers[api], &listing->problem))
            *listing = workers[api].exchange->listing;
        survey->api_reasons[api] = listing->count ? (Problem){0} : listing->problem;
        worker_free(&workers[api]);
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
    request.selection.tentative = true;
    request.selection.profiles[platform] = surveyor->profiles;
    for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
        request.selection.bridges[platform][profile] = shared;
    return request;
}

/* Takes out of a failed probe's request an optional part that may be to blame, if there is one. */
static bool narrow(Exchange *exchange, Platform platform) {
    Request *request = &exchange->request;
    const ApiCapabilities *opened = exchange->description.capabilities.apis;
    unsigned *profiles = &request->selection.profiles[platform];
    Place place = exchange->beacon.place;
    if (!request->bridges)
        return false;
    if (!exchange->finished && place.lane == PROFILE_ES && *profiles & ~(1U << PROFILE_ES) &&
        *profiles >> PROFILE_ES & 1U) {
        *profiles &= ~(1U << PROFILE_ES);
        return true;
    }
    /* The APIs are opened in order, and a process that died has described none. */
    for (Api api = API_CL; api < API_COUNT; api++) {
        if (request->apis >> api & 1U && !opened[api].usable &&
            (opened[API_GL].usable || !exchange->finished)) {
            request->apis &= ~(1U << api);
            return true;
        }
    }
    return false;
}

/* A driver that starts and then dies on a shared object has a bug, which is no reason to skip. */
static bool has_passed(Worker *worker, Problem *reason) {
    return collect(worker, reason) ||
           (!worker->exchange->finished && worker->exchange->beacon.place.phase > PHASE_OPEN);
}

static bool finish_probe(Survey *survey, Worker *worker, Platform platform, Problem *reason) {
    bool passed = has_passed(worker, reason);
    while (!passed && narrow(worker->exchange, platform)) {
        worker->exchange->description = (Description){0};
        worker_start(worker);
        passed = has_passed(worker, reason);
    }
    if (passed) {
        merge(&survey->description, &worker->exchange->description);
        *reason = (Problem){0};
    }
    worker_free(worker);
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
    Worker workers[BRIDGE_COUNT] = {0};
    unsigned present = apis_with_devices(survey);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        unsigned absent = bridge_set_apis(1U << bridge) & ~present;
        if (!bridge_set_has(shared, bridge))
            continue;
        if (absent)
            reasons[bridge] = survey->listings[__builtin_ctz(absent)].problem;
        else
            start(surveyor, &workers[bridge],
                  probe_request(surveyor, platform, bridges[bridge].importers & present,
                                1U << bridge));
    }
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (workers[bridge].exchange)
            finish_probe(survey, &workers[bridge], platform, &reasons[bridge]);
}

static bool display_works(const Surveyor *surveyor) {
    const char *name = getenv("DISPLAY");
    if (!name || !*name)
        return false;
    Worker worker;
    Problem reason;
    start(surveyor, &worker, probe_request(surveyor, PLATFORM_GLX, 1U << API_GL, 0));
    bool works = collect(&worker, &reason);
    worker_free(&worker);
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

static void try_other_platforms(const Surveyor *surveyor, Platform first) {
    const Survey *survey = surveyor->survey;
    if (first != PLATFORM_GBM && *survey->reasons[BRIDGE_DMA_BUF].message && has_drm_node())
        try_elsewhere(surveyor, BRIDGE_DMA_BUF, PLATFORM_GBM);
    /* NVIDIA's OpenCL shares with GLX contexts only. */
    if (first != PLATFORM_GLX &&
        string_starts_with(survey->reasons[BRIDGE_CL_GL].message, "clCreateContext:"))
        try_elsewhere(surveyor, BRIDGE_CL_GL, PLATFORM_GLX);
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
        Worker worker;
        start(surveyor, &worker, probe_request(surveyor, platform, 1U << api, 0));
        finish_probe(survey, &worker, platform, &survey->api_reasons[api]);
    }
}

static void select_what_works(Survey *survey, unsigned wanted) {
    Capabilities *capabilities = &survey->description.capabilities;
    /* An API that was opened only as an importer, and imports nothing, plays no part. */
    wanted |= capabilities_apis(capabilities, ALL_BRIDGES);
    for (Api api = API_GL; api < API_COUNT; api++)
        capabilities->apis[api].usable &= wanted >> api & 1U;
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
        try_other_platforms(&surveyor, platform);
    probe_apis(&surveyor, platform, wanted);
    select_what_works(survey, wanted);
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
