#include "cli/common/preflight.h"

#include "base/json.h"
#include "runner/supervisor/footprint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Input *input;
    json_t *unmet;
    bool is_quiet; /* the gate sums the needs up at its end */
} Needs;

static void add_needs(Admission *admission, const Program *program) {
    admission->bridges |= program_bridges(program);
    admission->apis |= program_used_apis(program);
}

void admit_count_needs(Admission *admission, const Input *inputs) {
    const Options *options = admission->options;
    for (const Input *input = inputs; input < inputs + options->input_count; input++) {
        add_needs(admission, &input->program);
        if (input->raw)
            admission->bridges |= options_bridges(options);
        for (size_t i = 0; i < input->batch.count; i++)
            add_needs(admission, &input->batch.items[i].program);
        for (size_t i = 0; i < input->before.count; i++)
            add_needs(admission, &input->before.items[i].program);
    }
}

Status admit_begin(Admission *admission, const Options *options, const Input *inputs) {
    Problem problem;
    *admission = (Admission){options};
    footprint_set_limit(options->memory_limit);
    admit_count_needs(admission, inputs);
    admission->survey = survey_take(&options->wishes, admission->bridges,
                                    admission->apis | load_apis(options->load), &problem);
    if (!admission->survey)
        return complain(STATUS_BAD_INPUT, "%s", problem.message);
    if (!load_start(options->load, &admission->survey->selection, options->timeout, &problem))
        return complain(STATUS_CANNOT_RUN, "--load: %s", problem.message);
    return STATUS_CLEAN;
}

static void note_need(void *context, uint32_t line, const char *need) {
    Needs *needs = context;
    if (!needs->is_quiet && !field_find(needs->unmet, "need", need))
        fprintf(stderr, "%s:%u: skipped: this needs %s\n", needs->input->path, line, need);
    json_array_append_new(needs->unmet, json_pack("{si ss}", "line", (int)line, "need", need));
}

/* False if no bridge that it could be decoded for works. */
static bool decode_raw(const Admission *admission, Input *input, Needs *needs) {
    BridgeSet asked = admission->options->bridges;
    Capabilities capabilities = capabilities_restrict(admission->survey->description.capabilities,
                                                      asked ? asked : ALL_BRIDGES);
    if (!capabilities.bridges || (asked && capabilities.bridges != asked)) {
        note_need(needs, 0, asked ? "the bridges that --bridge names" : "a bridge");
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

bool admit_input(const Admission *admission, Input *input, json_t *unmet) {
    Needs needs = {input, unmet, admission->options->given & FLAG(GATE)};
    if ((input->raw && !decode_raw(admission, input, &needs)) ||
        !capabilities_suffice(&admission->survey->description.capabilities, &input->program,
                              note_need, &needs))
        return false;
    input_salt((const uint8_t *)input->bytes.bytes, input->bytes.size, &input->program);
    return true;
}

void admit_explain_skips(const Admission *admission) {
    const Survey *survey = admission->survey;
    unsigned wanted = admission->apis | bridge_set_apis(admission->bridges);
    for (Api api = API_GL; api < API_COUNT; api++)
        if (wanted >> api & 1U && *survey->api_reasons[api].message)
            complain(STATUS_CANNOT_RUN, "%s", survey->api_reasons[api].message);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (*survey->reasons[bridge].message && survey->listings[API_GL].count &&
            survey->listings[bridges[bridge].guest].count)
            complain(STATUS_CANNOT_RUN, "%s: %s", bridges[bridge].name,
                     survey->reasons[bridge].message);
}

size_t admit_inputs(const Admission *admission, Input *inputs) {
    size_t admitted = 0;
    for (size_t i = 0; i < admission->options->input_count; i++) {
        json_t *unmet = json_array();
        admitted += admit_input(admission, &inputs[i], unmet);
        json_decref(unmet);
    }
    survey_tell_failures(admission->survey);
    if (admitted < admission->options->input_count)
        admit_explain_skips(admission);
    return admitted;
}

void admit_end(Admission *admission) {
    load_stop();
    free(admission->survey);
}
