#include "triage/survey.h"

#include "base/memory.h"
#include "triage/supervisor.h"

#include <stdlib.h>

/* False, with the reason, unless the worker did its task. */
static bool collect(Worker *worker, Problem *reason) {
    Event event = worker_await(worker);
    const Exchange *exchange = worker->exchange;
    if (event == EVENT_FINISHED) {
        if (exchange->refused)
            *reason = exchange->problem;
        return !exchange->refused;
    }
    Text output = {0};
    char last_words[200];
    worker_output(worker, sizeof last_words - 1, &output);
    string_copy_plain(last_words, sizeof last_words, text_string(&output));
    text_free(&output);
    return refuse(reason, 0, "a trial %s%s at %.47s%s%s",
                  event == EVENT_HUNG ? "hung" : "ended with ",
                  event == EVENT_HUNG ? "" : worker->ending,
                  *exchange->beacon.call ? exchange->beacon.call : "start-up",
                  *last_words ? ": " : "", last_words);
}

static void start(Worker *worker, Request request) {
    worker_init(worker, &request, DEFAULT_TIMEOUT_SECONDS);
    worker_start(worker);
}

static void list_devices(Survey *survey) {
    Worker workers[API_COUNT];
    for (Api api = API_GL; api < API_COUNT; api++)
        start(&workers[api], (Request){TASK_LIST, .apis = 1U << api});
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (collect(&workers[api], &survey->listings[api].problem))
            survey->listings[api] = workers[api].exchange->listing;
        if (!survey->listings[api].count)
            survey->api_reasons[api] = survey->listings[api].problem;
        worker_free(&workers[api]);
    }
}

static void merge(Description *whole, const Description *part) {
    for (Api api = 0; api < API_COUNT; api++)
        if (part->capabilities.apis[api].usable)
            whole->drivers[api] = part->drivers[api];
    capabilities_merge(&whole->capabilities, &part->capabilities);
}

static void finish_probe(Survey *survey, Worker *worker, Problem *reason) {
    /* A driver that starts and then dies on a shared buffer has a bug, which is no reason to skip.
     */
    if (collect(worker, reason) ||
        (!worker->exchange->finished && worker->exchange->beacon.place.phase > PHASE_OPEN)) {
        merge(&survey->description, &worker->exchange->description);
        *reason = (Problem){0};
    }
    worker_free(worker);
}

static bool has_devices(Survey *survey, Bridge bridge) {
    for (Api api = API_GL; api < API_COUNT; api++)
        if (bridge_set_apis(1U << bridge) >> api & 1U && !survey->listings[api].count)
            return refuse(&survey->reasons[bridge], 0, "%s", survey->listings[api].problem.message);
    return true;
}

static unsigned importers_of(const Survey *survey, Bridge bridge) {
    unsigned present = 0;
    for (Api api = API_GL; api < API_COUNT; api++)
        present |= (unsigned)(survey->listings[api].count > 0) << api;
    return present & bridges[bridge].importers;
}

static void probe_bridges(Survey *survey, BridgeSet shared) {
    Worker workers[BRIDGE_COUNT] = {0};
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(shared, bridge) && has_devices(survey, bridge))
            start(&workers[bridge], (Request){TASK_PROBE, survey->selection,
                                              importers_of(survey, bridge), 1U << bridge});
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (!workers[bridge].exchange)
            continue;
        Problem *reason = &survey->reasons[bridge];
        finish_probe(survey, &workers[bridge], reason);
        if (*reason->message && importers_of(survey, bridge)) {
            start(&workers[bridge], (Request){TASK_PROBE, survey->selection, 0, 1U << bridge});
            finish_probe(survey, &workers[bridge], reason);
        }
    }
}

Survey *survey_take(const Wishes *wishes, BridgeSet shared, unsigned wanted, Problem *problem) {
    Survey *survey = memory_zeroed(1, sizeof *survey);
    Capabilities *capabilities = &survey->description.capabilities;
    capabilities->apis[API_HOST].usable = true;
    list_devices(survey);
    if (!matching_select(survey->listings, wishes, &survey->selection, problem)) {
        free(survey);
        return NULL;
    }
    probe_bridges(survey, shared);
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (wanted >> api & 1U && survey->listings[api].count && !capabilities->apis[api].usable) {
            Worker worker;
            start(&worker, (Request){TASK_PROBE, survey->selection, .apis = 1U << api});
            finish_probe(survey, &worker, &survey->api_reasons[api]);
        }
    }
    return survey;
}
