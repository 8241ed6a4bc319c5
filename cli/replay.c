/* fencepost replay */
#include "triage/replay.h"
#include "base/memory.h"
#include "cli/options.h"
#include "cli/times.h"
#include "triage/frame_file.h"
#include "triage/input.h"
#include "triage/json.h"
#include "triage/survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Options *options;
    Survey *survey;
    KnownList known;
    const Input *input; /* in hand */
    json_t *unmet;      /* its needs */
    json_t *results;
    uint64_t runs, failures, skipped;
} Replayer;

static bool wants_json(const Replayer *replayer) {
    return replayer->options->given & FLAG(JSON);
}

static void note_need(void *context, uint32_t line, const char *need) {
    Replayer *replayer = context;
    bool told = false;
    for (size_t i = 0; i < json_array_size(replayer->unmet); i++)
        told |=
            strcmp(json_string_value(json_object_get(json_array_get(replayer->unmet, i), "need")),
                   need) == 0;
    if (!told)
        fprintf(stderr, "%s:%u: skipped: this needs %s\n", replayer->input->path, line, need);
    json_array_append_new(replayer->unmet, json_pack("{si ss}", "line", (int)line, "need", need));
}

static void explain_skips(const Survey *survey, unsigned wanted) {
    for (Api api = API_GL; api < API_COUNT; api++)
        if (wanted >> api & 1U && *survey->api_reasons[api].message)
            complain(STATUS_CANNOT_RUN, "%s", survey->api_reasons[api].message);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (*survey->reasons[bridge].message && survey->listings[API_GL].count &&
            survey->listings[bridges[bridge].guest].count)
            complain(STATUS_CANNOT_RUN, "%s: %s", bridges[bridge].name,
                     survey->reasons[bridge].message);
}

static void report(Replayer *replayer, const ReplayResult *result) {
    json_t *findings = json_array();
    Text text = {0};
    const char *status = !result->runs ? "skipped" : result->failures ? "failed" : "passed";
    if (result->runs)
        text_format(&text, "%s: %s: %llu of %llu runs failed\n", replayer->input->path, status,
                    (unsigned long long)result->failures, (unsigned long long)result->runs);
    if (result->runs && !result->failures && replayer->input->ran_in_batch)
        text_add(&text,
                 "  It first failed in a batch with other programs, and has now run alone.\n");
    for (size_t i = 0; i < result->kind_count; i++) {
        const ReplayFailure *failure = &result->kinds[i];
        const KnownBug *bug =
            known_match(&replayer->known, &failure->finding, &replayer->survey->description);
        json_array_append_new(findings, json_from_finding(&failure->finding, bug, failure->hits));
        finding_print(&failure->finding, &text);
        if (bug)
            text_format(&text, "    This is the known bug %s.\n", bug->name);
    }
    json_t *entry =
        json_pack("{so ss sI sI so so}", "input", json_from_foreign(replayer->input->path),
                  "status", status, "runs", (json_int_t)result->runs, "failures",
                  (json_int_t)result->failures, "findings", findings, "unmet", replayer->unmet);
    if (replayer->options->given & FLAG(TIMES) && result->runs)
        json_object_set_new(entry, "times", times_report(&result->times, &text));
    json_array_append_new(replayer->results, entry);
    fputs(text_string(&result->trace), wants_json(replayer) ? stderr : stdout);
    if (!wants_json(replayer))
        fputs(text_string(&text), stdout);
    fflush(stdout);
    text_free(&text);
    replayer->runs += result->runs;
    replayer->failures += result->failures;
    replayer->skipped += !result->runs;
}

/* False if no bridge that it could be decoded for works. */
static bool decode_raw(Replayer *replayer, Input *input) {
    BridgeSet asked = replayer->options->bridges;
    Capabilities capabilities = capabilities_restrict(replayer->survey->description.capabilities,
                                                      asked ? asked : ALL_BRIDGES);
    if (!capabilities.bridges || (asked && capabilities.bridges != asked)) {
        note_need(replayer, 0, asked ? "the bridges that --bridge names" : "a bridge");
        return false;
    }
    Text names = {0};
    bridge_set_print(capabilities.bridges, &names);
    complain(STATUS_CLEAN,
             "%s is raw bytes, decoded for %s; --bridge must match the target that made it",
             input->path, names.bytes);
    text_free(&names);
    input_decode((const uint8_t *)input->bytes.bytes, input->bytes.size, &capabilities,
                 &input->program);
    return true;
}

static bool replay_input(Replayer *replayer, Input *input) {
    const Options *options = replayer->options;
    Program *program = &input->program;
    ReplayResult result = {0};
    Problem problem;
    bool sound = true;
    replayer->input = input;
    replayer->unmet = json_array();
    if ((!input->raw || decode_raw(replayer, input)) &&
        capabilities_suffice(&replayer->survey->description.capabilities, program, note_need,
                             replayer)) {
        ReplayOptions how = {replayer->survey->selection, options->runs, options->timeout,
                             options->given & FLAG(TRACE), options->frames};
        input_salt((const uint8_t *)input->bytes.bytes, input->bytes.size, program);
        if (options->given & FLAG(CHECK))
            program->check = options->check;
        sound = replay(program, &how, &result, &problem);
    }
    if (sound)
        report(replayer, &result);
    else
        complain(STATUS_OWN_FAILURE, "%s: %s", input->path, problem.message);
    free(result.kinds);
    text_free(&result.trace);
    return sound;
}

static Status replay_all(Replayer *replayer, Input *inputs) {
    const Options *options = replayer->options;
    BridgeSet shared = 0;
    unsigned wanted = 0;
    Problem problem;
    for (size_t i = 0; i < options->input_count; i++) {
        shared |= !inputs[i].raw     ? program_bridges(&inputs[i].program)
                  : options->bridges ? options->bridges
                                     : ALL_BRIDGES;
        wanted |= program_used_apis(&inputs[i].program);
    }
    replayer->survey =
        survey_take(&options->wishes, shared, wanted | load_apis(options->load), &problem);
    if (!replayer->survey)
        return complain(STATUS_BAD_INPUT, "%s", problem.message);
    if (!load_start(options->load, &replayer->survey->selection, options->timeout, &problem))
        return complain(STATUS_CANNOT_RUN, "--load: %s", problem.message);
    for (size_t i = 0; i < options->input_count; i++)
        if (!replay_input(replayer, &inputs[i]))
            return STATUS_OWN_FAILURE;
    if (replayer->skipped)
        explain_skips(replayer->survey, wanted | bridge_set_apis(shared));
    if (wants_json(replayer)) {
        char *text = json_take_text(
            json_pack("{si sI sI sI sO so}", "format", JSON_FORMAT, "runs",
                      (json_int_t)replayer->runs, "failures", (json_int_t)replayer->failures,
                      "skipped", (json_int_t)replayer->skipped, "inputs", replayer->results,
                      "drivers", json_from_drivers(&replayer->survey->description)));
        fputs(text, stdout);
        free(text);
    }
    return replayer->failures ? STATUS_FINDING : replayer->runs ? STATUS_CLEAN : STATUS_CANNOT_RUN;
}

static bool has_its_frames(const Options *options, Input *input) {
    Problem problem;
    if (!options->frames || frame_file_attach(options->frames, &input->program, &problem))
        return true;
    problem_report(&problem, options->frames);
    return false;
}

static Status run(const Options *options) {
    Replayer replayer = {options, .results = json_array()};
    Input *inputs = memory_zeroed(options->input_count, sizeof *inputs);
    bool loaded = known_load(options->known, &replayer.known);
    for (size_t i = 0; i < options->input_count; i++)
        loaded &= input_load(options->inputs[i], &inputs[i]) && has_its_frames(options, &inputs[i]);
    Status status = loaded ? replay_all(&replayer, inputs) : STATUS_BAD_INPUT;
    load_stop();
    for (size_t i = 0; i < options->input_count; i++)
        input_free(&inputs[i]);
    free(inputs);
    free(replayer.survey);
    json_decref(replayer.results);
    known_free(&replayer.known);
    return status;
}

const Command replay_command = {
    "replay",
    "Run saved inputs again, and say how they fail.\n"
    "Without --runs, each runs until it fails, at most 100 times or for 3 seconds.",
    FLAG(RUNS) | FLAG(CHECK) | FLAG(JSON) | FLAG(TRACE) | FLAG(TIMES) | FLAG(FRAMES) |
        FLAG(BRIDGE) | FLAG(KNOWN) | FLAG(LOAD) | FLAG(TIMEOUT) | DEVICE_FLAGS,
    1,
    SIZE_MAX,
    run};
