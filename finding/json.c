#include "finding/json.h"

#include "base/json_field.h"
#include "base/status.h"
#include "driver/device/matching.h"
#include "driver/exec/call_catalog.h"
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

#define READ_FIELD(owner, value, key)                                                              \
    string_copy_plain((owner)->key, sizeof(owner)->key, field_text(value, #key))

void json_to_drivers(const json_t *drivers, Description *description) {
    *description = (Description){0};
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        const json_t *value = field_find(drivers, "api", apis[api].name);
        const json_t *libraries = json_object_get(value, "libraries");
        DriverInfo *driver = &description->drivers[api];
        description->capabilities.apis[api].usable = value != NULL;
        READ_FIELD(&driver->device, value, name);
        READ_FIELD(&driver->device, value, vendor);
        READ_FIELD(&driver->device, value, version);
        driver->device.software = json_is_true(json_object_get(value, "software"));
        driver->library_count = MIN(json_array_size(libraries), MAX_LIBRARIES);
        for (size_t i = 0; i < driver->library_count; i++)
            READ_FIELD(&driver->libraries[i], json_array_get(libraries, i), build_id);
    }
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
    json_t *value = json_pack("{si ss ss ss ss? ss? ss si ss sb si si sb ss? sI ss ss ss ss so}",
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
        "severity", severity_names[finding_severity(finding)],
        "api", apis[finding->api].name,
        "rules", json_from_rules(finding->rules));
    // clang-format on
    text_clear(&names);
    finding_print_title(finding, NULL, &names);
    json_object_set_new(value, "title",
                        json_from_foreign(known && known->title ? known->title : names.bytes));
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

void json_to_finding(const json_t *value, Finding *finding) {
    *finding = (Finding){.race = json_is_true(json_object_get(value, "race")),
                         .step = (uint32_t)field_count(value, "step"),
                         .other_step = (uint32_t)field_count(value, "other_step"),
                         .wait_step = (uint32_t)field_count(value, "wait_step")};
    READ_FIELD(finding, value, signature);
    READ_FIELD(finding, value, call);
    READ_FIELD(finding, value, cause);
    READ_FIELD(finding, value, symptom);
    for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (string_starts_with(finding->signature, finding_kind_names[kind]))
            finding->kind = kind;
    finding->api = call_catalog_api(finding->call);
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (strcmp(field_text(value, "api"), apis[api].name) == 0)
            finding->api = api;
}

static json_t *json_from_trigger(const Variant *variant) {
    Text text = {0};
    variant_print_triggers(variant, &text);
    json_t *value = text.size ? json_string(text.bytes) : json_null();
    text_free(&text);
    return value;
}

void json_update_from_bug(json_t *value, const KnownBug *bug, const char *extent) {
    json_t *variants = json_array();
    json_t *unneeded =
        json_incref(json_object_get(json_object_get(value, "trigger"), "does_not_matter"));
    char *copy = memory_copy_string(extent ? extent : "");
    if (extent || !unneeded) {
        json_decref(unneeded);
        unneeded = json_array();
    }
    for (char *rest = copy, *word; (word = strsep(&rest, " ")) && *word;)
        json_array_append_new(unneeded, json_string(word));
    free(copy);
    for (size_t i = 1; i < bug->variants.count; i++) {
        char name[32];
        snprintf(name, sizeof name, VARIANT_FILE, i);
        json_array_append_new(variants, json_pack("{so ss}", "trigger",
                                                  json_from_trigger(&bug->variants.items[i]),
                                                  "program", name));
    }
    json_object_update_new(value, json_pack("{s{so so} so}", "trigger", "matters",
                                            json_from_trigger(bug->variants.items),
                                            "does_not_matter", unneeded, "variants", variants));
    if (bug->title)
        json_object_set_new(value, "title", json_from_foreign(bug->title));
    if (!bug->folder)
        json_object_update_new(value, json_pack("{sb ss}", "known", true, "known_as", bug->name));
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
