#include "cli/common/preflight.h"

#include "base/json_field.h"
#include "runner/supervisor/footprint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Input *input;
    json_t *unmet;
    bool is_quiet; /* the gate sums the needs up at its end */
} Needs;

static void add_needs(Preflight *preflight, const Program *program) {
    preflight->bridges |= program_bridges(program);
    preflight->apis |= program_used_apis(program);
}

void preflight_count_needs(Preflight *preflight, const Input *inputs) {
    const Options *options = preflight->options;
    for (const Input *input = inputs; input < inputs + options->input_count; input++) {
        add_needs(preflight, &input->program);
        if (input->raw)
            preflight->bridges |= options_bridges(options);
        for (size_t i = 0; i < input->batch.count; i++)
            add_needs(preflight, &input->batch.items[i].program);
        for (size_t i = 0; i < input->before.count; i++)
            add_needs(preflight, &input->before.items[i].program);
    }
}

Status preflight_begin(Preflight *preflight, const Options *options, const Input *inputs) {
    Error error;
    *preflight = (Preflight){options};
    footprint_set_limit(options->memory_limit);
    preflight_count_needs(preflight, inputs);
    preflight->discovery =
        discovery_take(&options->device_options, preflight->bridges,
                       preflight->apis | background_load_apis(options->load), &error);
    if (!preflight->discovery)
        return complain(STATUS_BAD_INPUT, "%s", error.message);
    if (!background_load_start(options->load, &preflight->discovery->selection, options->timeout,
                               &error))
        return complain(STATUS_CANNOT_RUN, "--load: %s", error.message);
    return STATUS_CLEAN;
}

bool preflight_needs_failed_part(const Discovery *found, const Discovery *assumed,
                                 const Input *input) {
    return found->failure_count &&
           !capabilities_suffice(&found->description.capabilities, &input->program, NULL, NULL) &&
           capabilities_suffice(&assumed->description.capabilities, &input->program, NULL, NULL);
}

bool preflight_assume_failed_parts(Preflight *preflight, const Input *input) {
    Discovery *assumed = discovery_assume_failed_parts(preflight->discovery);
    bool is_needed = preflight_needs_failed_part(preflight->discovery, assumed, input);
    if (is_needed)
        *preflight->discovery = *assumed;
    free(assumed);
    return is_needed;
}

static void note_need(void *context, uint32_t line, const char *need) {
    Needs *needs = context;
    if (!needs->is_quiet && !field_find(needs->unmet, "need", need))
        fprintf(stderr, "%s:%u: skipped: this needs %s\n", needs->input->path, line, need);
    json_array_append_new(needs->unmet, json_pack("{si ss}", "line", (int)line, "need", need));
}

/* False if no bridge that it could be decoded for works. */
static bool decode_raw(const Preflight *preflight, Input *input, Needs *needs) {
    BridgeSet asked = preflight->options->bridges;
    Capabilities capabilities = capabilities_restrict(
        preflight->discovery->description.capabilities, asked ? asked : ALL_BRIDGES);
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

bool preflight_input(const Preflight *preflight, Input *input, json_t *unmet) {
    Needs needs = {input, unmet, preflight->options->given & FLAG(GATE)};
    if ((input->raw && !decode_raw(preflight, input, &needs)) ||
        !capabilities_suffice(&preflight->discovery->description.capabilities, &input->program,
                              note_need, &needs))
        return false;
    input_salt((const uint8_t *)input->bytes.bytes, input->bytes.size, &input->program);
    return true;
}

void preflight_explain_skips(const Preflight *preflight) {
    const Discovery *discovery = preflight->discovery;
    unsigned wanted = preflight->apis | bridge_set_apis(preflight->bridges);
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (wanted >> api & 1U && *discovery->api_reasons[api].message)
            complain(STATUS_CANNOT_RUN, "%s", discovery->api_reasons[api].message);
    ApiSet deviceless = 0;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        deviceless |= (ApiSet)!discovery->listings[api].count << api;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (*discovery->reasons[bridge].message && !(bridge_set_apis(1U << bridge) & deviceless))
            complain(STATUS_CANNOT_RUN, "%s: %s", bridges[bridge].name,
                     discovery->reasons[bridge].message);
}

size_t preflight_inputs(const Preflight *preflight, Input *inputs) {
    size_t admitted = 0;
    for (size_t i = 0; i < preflight->options->input_count; i++) {
        json_t *unmet = json_array();
        admitted += preflight_input(preflight, &inputs[i], unmet);
        json_decref(unmet);
    }
    discovery_tell_failures(preflight->discovery);
    if (admitted < preflight->options->input_count)
        preflight_explain_skips(preflight);
    return admitted;
}

void preflight_end(Preflight *preflight) {
    background_load_stop();
    free(preflight->discovery);
}
