/* Finds out, by importing, what opaque-fd can do here. A trial compares no contents: wrong data is
 * a finding, and no reason to skip. */
#include "driver/bridges/opaque_fd.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIAL_SIDE = 16 };

/* Recovers from the failure, if any, of something that the bridge can do without. */
static bool worked(Door *door, Api api, const char *subject) {
    Problem problem;
    if (!door->failed)
        return true;
    device_refuse(door, &problem);
    if (getenv("FENCEPOST_VERBOSE"))
        fprintf(stderr, "opaque-fd: %s imports no %s: %s\n", apis[api].title, subject,
                problem.message);
    return false;
}

static void try_memory(Device *device, Api api, Kind kind, Format format, bool mapped) {
    Door *door = device->door;
    Object object = {.kind = kind,
                     .format = format,
                     .width = TRIAL_SIDE,
                     .height = kind == KIND_IMAGE ? TRIAL_SIDE : 1,
                     .mapped = mapped};
    Allocation allocation = vulkan_allocate(door, exporter_of(device), &object);
    capabilities_limit_exports(&device->description.capabilities,
                               door->failed ? 0 : allocation.max_side);
    if (!door->failed)
        importers[api]->try_memory(device, &object, &allocation);
    door_begin_clean_up(door);
    vulkan_free(door, exporter_of(device), &allocation);
    door_end_clean_up(door);
}

static void try_semaphore(Device *device, Api api) {
    Door *door = device->door;
    VkSemaphore semaphore = vulkan_new_semaphore(door, exporter_of(device));
    if (!door->failed)
        importers[api]->try_semaphore(device, semaphore);
    door_begin_clean_up(door);
    vulkan_destroy_semaphore(door, exporter_of(device), semaphore);
    door_end_clean_up(door);
}

static FormatSet try_formats(Device *device, Api api, FormatSet set, bool mapped) {
    set &= BRIDGED_FORMATS;
    for (unsigned format = 0; format < FORMAT_COUNT; format++) {
        if (!(set >> format & 1U))
            continue;
        try_memory(device, api, KIND_IMAGE, (Format)format, mapped);
        if (!worked(device->door, api, formats[format].name))
            set &= ~((FormatSet)1 << format);
    }
    return set;
}

static bool try_guest(Device *device, Api api) {
    Door *door = device->door;
    ApiCapabilities *can = &device->description.capabilities.apis[api];
    if (!can->usable || !importers[api])
        door_fail(door, apis[api].title, "no device is open", NULL);
    else if (memcmp(device->description.drivers[api].device.uuid,
                    exporter_of(device)->identity.device, UUID_SIZE) != 0)
        door_fail(door, apis[api].title, "its device does not have GL's UUID", NULL);
    else
        importers[api]->load(device);
    try_memory(device, api, KIND_BUFFER, 0, false);
    try_semaphore(device, api);
    if (!worked(door, api, "memory and semaphores"))
        return false;
    can->imported_formats = try_formats(device, api, can->formats, false);
    return true;
}

/* OpenCL and CUDA do the same for every flavour of GL. */
static AbilitySet try_guests(Device *device) {
    static bool tried;
    static AbilitySet abilities;
    for (Api api = API_CL; api < API_COUNT && !tried; api++)
        if (try_guest(device, api))
            abilities |= (AbilitySet)1 << importers[api]->ability;
    tried = true;
    return abilities;
}

void opaque_fd_open(Device *device, Flavour *flavour) {
    static Exporter exporter;
    Door *door = device->door;
    device->bridged[BRIDGE_OPAQUE_FD] = &exporter;
    gl_importer.load(device);
    Identity identity = gl_import_identity(device);
    vulkan_open(door, &exporter, &identity, &device->description.exporter);

    /* Fences stand in for semaphores only where GL has none (EXT-9). */
    bool mapped = !gl_imports_semaphores();
    try_memory(device, API_GL, KIND_BUFFER, 0, false);
    if (mapped)
        try_memory(device, API_GL, KIND_BUFFER, 0, true);
    else
        try_semaphore(device, API_GL);
    if (door->failed)
        return;
    FormatSet set = try_formats(device, API_GL, flavour->formats, false);
    flavour->shared_formats[BRIDGE_OPAQUE_FD] =
        mapped ? try_formats(device, API_GL, set, true) : set;
    flavour->abilities |= mapped ? ABLE(MAPPED_IMPORT) : ABLE(GL_SEMAPHORES) | try_guests(device);
}
