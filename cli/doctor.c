/* fencepost doctor */
#include "cli/options.h"
#include "triage/json.h"
#include "triage/survey.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_usable(const Survey *survey, Bridge bridge) {
    return bridge_set_has(survey->description.capabilities.bridges, bridge);
}

static bool spans_devices(const Survey *survey, Bridge bridge) {
    const DriverInfo *drivers = survey->description.drivers;
    return is_usable(survey, bridge) &&
           !matching_same(&drivers[API_GL].device, &drivers[bridges[bridge].guest].device);
}

static void print_api(const Survey *survey, Api api) {
    const Listing *listing = &survey->listings[api];
    const DriverInfo *driver = &survey->description.drivers[api];
    printf("%s\n", apis[api].title);
    for (int i = 0; i < listing->count; i++) {
        const DeviceInfo *device = &listing->devices[i];
        bool chosen = i == survey->selection.index[api];
        printf("  %c %d  %s (%s), version %s\n", chosen ? '*' : ' ', i, device->name,
               device->vendor, device->version);
        for (size_t j = 0; chosen && j < driver->library_count; j++)
            printf("       %s %s\n", driver->libraries[j].path, driver->libraries[j].build_id);
    }
    if (*survey->api_reasons[api].message)
        printf("    %s\n", survey->api_reasons[api].message);
}

static void print_text(const Survey *survey) {
    for (Api api = API_GL; api < API_COUNT; api++)
        print_api(survey, api);
    puts("Bridges, on the devices marked *");
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        printf("    %-9s%s%s\n", bridges[bridge].name,
               is_usable(survey, bridge) ? "usable" : "unusable: ",
               spans_devices(survey, bridge) ? ", between two different devices"
                                             : survey->reasons[bridge].message);
}

static void print_json(const Survey *survey) {
    json_t *devices = json_array();
    json_t *list = json_array();
    for (Api api = API_GL; api < API_COUNT; api++) {
        for (int i = 0; i < survey->listings[api].count; i++) {
            json_t *device = json_pack("{ss si sb}", "api", apis[api].name, "index", i, "chosen",
                                       i == survey->selection.index[api]);
            json_object_update_new(device, json_from_device(&survey->listings[api].devices[i]));
            json_array_append_new(devices, device);
        }
    }
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        json_array_append_new(list,
                              json_pack("{ss ss so}", "name", bridges[bridge].name, "status",
                                        is_usable(survey, bridge) ? "usable" : "unusable", "reason",
                                        json_from_foreign(survey->reasons[bridge].message)));
    char *text = json_take_text(
        json_pack("{si so so so}", "format", JSON_FORMAT, "devices", devices, "drivers",
                  json_from_drivers(&survey->description), "bridges", list));
    fputs(text, stdout);
    free(text);
}

static Status doctor(const Options *options) {
    Problem problem;
    Survey *survey = survey_take(&options->wishes, ALL_BRIDGES, ~0U, &problem);
    if (!survey)
        return complain(STATUS_BAD_INPUT, "%s", problem.message);
    (options->given & FLAG(JSON) ? print_json : print_text)(survey);
    Status status = survey->description.capabilities.bridges ? STATUS_CLEAN : STATUS_CANNOT_RUN;
    free(survey);
    return status;
}

const Command doctor_command = {"doctor",
                                "List the drivers, and say which bridges work, or why not.",
                                FLAG(JSON) | DEVICE_FLAGS,
                                0,
                                0,
                                doctor};
