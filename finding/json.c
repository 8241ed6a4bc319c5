#include "finding/json.h"

#include "base/status.h"
#include "driver/device/matching.h"
#include "finding/load.h"

#include <stdlib.h>
#include <string.h>

json_t *json_from_saved(const Text *text, json_error_t *error) {
    size_t mark = strncmp(text_string(text), "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return json_loadb(text_string(text) + mark, text->size - mark, JSON_ALLOW_NUL, error);
}

json_t *json_from_foreign(const char *string) {
    json_t *value = json_string(string);
    if (value)
        return value;
    Text plain = {0};
    text_add_plain(&plain, string);
    value = json_string(text_string(&plain));
    text_free(&plain);
    return value;
}

json_t *json_from_device(const DeviceInfo *device) {
    Text uuid = {0};
    matching_print_uuid(device, &uuid);
    json_t *value =
        json_pack("{ss ss ss sb ss?}", "name", device->name, "vendor", device->vendor, "version",
                  device->version, "software", device->software, "uuid", uuid.bytes);
    text_free(&uuid);
    return value;
}

static json_t *json_from_driver(const char *api, const DriverInfo *driver) {
    json_t *libraries = json_array();
    for (size_t i = 0; i < driver->library_count; i++)
        json_array_append_new(libraries, json_pack("{ss ss}", "path", driver->libraries[i].path,
                                                   "build_id", driver->libraries[i].build_id));
    json_t *value = json_pack("{ss}", "api", api);
    json_object_update_new(value, json_from_device(&driver->device));
    json_object_set_new(value, "libraries", libraries);
    return value;
}

json_t *json_from_drivers(const Description *description) {
    json_t *drivers = json_array();
    for (Api api = API_GL; api < API_COUNT; api++)
        if (description->capabilities.apis[api].usable)
            json_array_append_new(drivers,
                                  json_from_driver(apis[api].name, &description->drivers[api]));
    if (description->capabilities.bridges & ONLY(OPAQUE_FD))
        json_array_append_new(drivers, json_from_driver(EXPORTER_NAME, &description->exporter));
    return drivers;
}

static json_t *json_from_rules(RuleSet set) {
    json_t *list = json_array();
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        if (set >> rule & 1U)
            json_array_append_new(list, json_pack("{ss sb ss}", "id", rules[rule].id, "policy",
                                                  rules[rule].policy, "text", rules[rule].text));
    return list;
}

json_t *json_from_finding(const Finding *finding, const KnownBug *known, uint64_t hits) {
    Text names = {0};
    bridge_set_print(finding->bridges, &names);
    // clang-format off
    json_t *value = json_pack("{si ss ss ss ss? ss? ss si ss sb si si sb ss? sI ss ss ss so}",
        "format", JSON_FORMAT,
        "kind", finding_kind_names[finding->kind],
        "signature", finding->signature,
        "bridge", finding->bridges ? names.bytes : "none",
        "gl_platform", finding->uses_gl ? platform_names[finding->platform] : NULL,
        "gl_profile", finding->uses_gl ? profile_names[finding->profile] : NULL,
        "call", finding->call,
        "step", (int)finding->step,
        "cause", finding->cause,
        "race", finding->race,
        "other_step", (int)finding->other_step,
        "wait_step", (int)finding->wait_step,
        "known", known != NULL,
        "known_as", known ? known->name : NULL,
        "hits", (json_int_t)hits,
        "symptom", finding->symptom,
        "detail", finding->detail,
        "facts", finding->facts + (*finding->facts == ' '),
        "rules", json_from_rules(finding->rules));
    // clang-format on
    json_object_set_new(value, "unadvertised", json_boolean(finding->unadvertised));
    json_object_set_new(value, "load", json_string(load_names[load_in_force]));
    const SoakPlace *place = &finding->soak;
    if (place->run)
        json_object_set_new(value, "soak",
                            json_pack("{sI sI ss sI sf}", "seed", (json_int_t)place->seed, "run",
                                      (json_int_t)place->run, "profile",
                                      workload_names[place->workload], "object_runs",
                                      (json_int_t)place->age, "process_seconds",
                                      place->process_seconds));
    text_free(&names);
    return value;
}

char *json_take_text(json_t *value) {
    char *bare = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    if (!bare)
        fatal("cannot write JSON");
    char *text = string_format("%s\n", bare);
    free(bare);
    json_decref(value);
    return text;
}

void json_print(json_t *value) {
    char *text = json_take_text(value);
    fputs(text, stdout);
    free(text);
}
