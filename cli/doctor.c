/* fencepost doctor */
#include "cli/common/options.h"
#include "finding/json.h"
#include "runner/discovery/discovery.h"
#include "runner/discovery/missing_parts.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_usable(const Discovery *discovery, Bridge bridge) {
    return bridge_set_has(discovery->description.capabilities.bridges, bridge);
}

static bool spans_devices(const Discovery *discovery, Bridge bridge) {
    const DriverInfo *drivers = discovery->description.drivers;
    Api first = (Api)__builtin_ctz(bridge_set_apis(1U << bridge));
    return is_usable(discovery, bridge) &&
           !matching_same(&drivers[first].device, &drivers[bridges[bridge].importer].device);
}

/* Those of a usable bridge's abilities that some GL configuration of it has, or that none has. */
static AbilitySet find_abilities(const Discovery *discovery, Bridge bridge, bool present) {
    const Capabilities *capabilities = &discovery->description.capabilities;
    AbilitySet found = capabilities->abilities;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            if (bridge_set_has(capabilities->gl_configs[platform][profile].bridges, bridge))
                found |= capabilities->gl_configs[platform][profile].abilities;
    return is_usable(discovery, bridge) ? bridge_abilities(bridge) & (present ? found : ~found) : 0;
}

static void print_device(int index, bool chosen, const DeviceInfo *device,
                         const DriverInfo *driver) {
    printf("  %c %d  %s (%s), version %s\n", chosen ? '*' : ' ', index, device->name,
           device->vendor, device->version);
    for (size_t i = 0; chosen && i < driver->library_count; i++)
        printf("       %s %s\n", driver->libraries[i].path, driver->libraries[i].build_id);
}

static void print_api(const Discovery *discovery, Api api) {
    const Listing *listing = &discovery->listings[api];
    printf("%s\n", apis[api].title);
    for (int i = 0; i < listing->count; i++)
        print_device(i, i == discovery->selection.index[api], &listing->devices[i],
                     &discovery->description.drivers[api]);
    if (*discovery->api_reasons[api].message)
        printf("    %s\n", discovery->api_reasons[api].message);
}

static void print_abilities(const char *heading, AbilitySet set) {
    if (!set)
        return;
    printf("%18s%s", "", heading);
    for (const char *separator = " "; set; set &= set - 1, separator = ", ")
        printf("%s%s", separator, ability_info[__builtin_ctzll(set)].name);
    putchar('\n');
}

static void print_bridge(const Discovery *discovery, Bridge bridge) {
    printf("    %-12s", bridges[bridge].name);
    if (!is_usable(discovery, bridge)) {
        printf("unusable: %s\n", discovery->reasons[bridge].message);
        return;
    }
    Text gl_configs = {0};
    discovery_print_gl_configs(discovery, 1U << bridge, &gl_configs);
    printf("usable on %s%s\n", text_string(&gl_configs),
           spans_devices(discovery, bridge) ? ", between two different devices" : "");
    if (bridge_set_has(discovery->description.capabilities.unadvertised, bridge))
        printf("%18sthough the device does not list its extension\n", "");
    text_free(&gl_configs);
    print_abilities("with", find_abilities(discovery, bridge, true));
    print_abilities("without", find_abilities(discovery, bridge, false));
}

static void print_text(const Discovery *discovery) {
    const DriverInfo *exporter = &discovery->description.exporter;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        print_api(discovery, api);
    if (is_usable(discovery, BRIDGE_OPAQUE_FD)) {
        puts("Vulkan, which exports the memory of opaque-fd from OpenGL's device");
        print_device(0, true, &exporter->device, exporter);
    }
    puts("Bridges, on the devices marked *");
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        print_bridge(discovery, bridge);
    for (size_t i = 0; i < discovery->failure_count; i++) {
        Text text = {0};
        finding_print(&discovery->failures[i].finding, &text);
        printf("%s  %s", i ? "" : "Bugs at start-up, which `fencepost fuzz` saves as findings\n",
               text.bytes);
        text_free(&text);
    }
}

static json_t *json_from_abilities(AbilitySet set) {
    json_t *list = json_array();
    for (; set; set &= set - 1)
        json_array_append_new(list, json_string(ability_info[__builtin_ctzll(set)].name));
    return list;
}

static json_t *json_from_bridge(const Discovery *discovery, Bridge bridge) {
    json_t *gl_configs = json_array();
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            if (bridge_set_has(discovery->selection.bridges[platform][profile], bridge))
                json_array_append_new(gl_configs,
                                      json_pack("{ss ss}", "platform", platform_names[platform],
                                                "profile", profile_names[profile]));
    // clang-format off
    return json_pack("{ss ss so so so so}",
        "name", bridges[bridge].name,
        "status", is_usable(discovery, bridge) ? "usable" : "unusable",
        "reason", json_from_foreign(discovery->reasons[bridge].message),
        "flavours", gl_configs,
        "abilities", json_from_abilities(find_abilities(discovery, bridge, true)),
        "missing_abilities", json_from_abilities(find_abilities(discovery, bridge, false)));
    // clang-format on
}

static void print_json(const Discovery *discovery) {
    json_t *devices = json_array();
    json_t *list = json_array();
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        for (int i = 0; i < discovery->listings[api].count; i++) {
            json_t *device = json_pack("{ss si sb}", "api", apis[api].name, "index", i, "chosen",
                                       i == discovery->selection.index[api]);
            json_object_update_new(device, json_from_device(&discovery->listings[api].devices[i]));
            json_array_append_new(devices, device);
        }
    }
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        json_array_append_new(list, json_from_bridge(discovery, bridge));
    json_t *findings = json_array();
    json_t *untested = json_array();
    for (size_t i = 0; i < discovery->failure_count; i++)
        json_array_append_new(findings,
                              json_from_finding(&discovery->failures[i].finding, NULL, 1));
    discovery_list_untested(discovery, ALL_BRIDGES, untested);
    json_print(json_pack("{si so so so so so}", "format", JSON_FORMAT, "devices", devices,
                         "drivers", json_from_drivers(&discovery->description), "bridges", list,
                         "findings", findings, "not_tested", untested));
}

static Status doctor(const Options *options) {
    Error error;
    Discovery *discovery = discovery_take(&options->device_options, ALL_BRIDGES, ~0U, &error);
    if (!discovery)
        return complain(STATUS_BAD_INPUT, "%s", error.message);
    (options->given & FLAG(JSON) ? print_json : print_text)(discovery);
    Status status = discovery->description.capabilities.bridges ? STATUS_CLEAN : STATUS_CANNOT_RUN;
    free(discovery);
    return status;
}

const Command doctor_command = {
    .name = "doctor",
    .summary = "List the drivers, and say which bridges work, or why not.",
    .examples = "  fencepost doctor --cuda-device 1\n",
    .flags = FLAG(JSON) | DEVICE_FLAGS,
    .run = doctor,
};
