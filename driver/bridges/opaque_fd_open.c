/* Finds out, by importing, what opaque-fd can do here. A trial compares no contents: wrong data is
 * a finding, and no reason to skip. */
#include "driver/bridges/opaque_fd.h"
#include "driver/device/startup.h"

#include <string.h>

enum { TRIAL_SIDE = 16 };

typedef struct {
    Device *device;
    Api api;
    bool mapped; /* images must work with linear tiling too */
} Importing;

static void try_memory(Device *device, Api api, Kind kind, Format format, bool mapped) {
    Dispatch *dispatch = device->dispatch;
    Object object = {.kind = kind,
                     .format = format,
                     .width = TRIAL_SIDE,
                     .height = kind == KIND_IMAGE ? TRIAL_SIDE : 1,
                     .mapped = mapped};
    Allocation allocation = vulkan_allocate(dispatch, exporter_of(device), &object);
    capabilities_limit_exports(&device->description.capabilities,
                               dispatch->failed ? 0 : allocation.max_side);
    if (!dispatch->failed)
        importers[api]->try_memory(device, &object, &allocation);
    dispatch_begin_clean_up(dispatch);
    vulkan_free(dispatch, exporter_of(device), &allocation);
    dispatch_end_clean_up(dispatch);
}

static void try_semaphore(Device *device, Api api) {
    Dispatch *dispatch = device->dispatch;
    VkSemaphore semaphore = vulkan_new_semaphore(dispatch, exporter_of(device));
    if (!dispatch->failed)
        importers[api]->try_semaphore(device, semaphore);
    dispatch_begin_clean_up(dispatch);
    vulkan_destroy_semaphore(dispatch, exporter_of(device), semaphore);
    dispatch_end_clean_up(dispatch);
}

static void try_format(void *context, Format format) {
    const Importing *importing = context;
    Device *device = importing->device;
    try_memory(device, importing->api, KIND_IMAGE, format, false);
    if (!importing->mapped || device->dispatch->failed)
        return;
    /* GL need not offer linear tiling. */
    startup_claim(device, CLAIM_OPTIONAL);
    try_memory(device, importing->api, KIND_IMAGE, format, true);
}

static void try_gl_semaphore(void *device) {
    try_semaphore(device, API_GL);
}

static void try_mapping(void *device) {
    try_memory(device, API_GL, KIND_BUFFER, 0, true);
}

static void try_importer(void *context) {
    Device *device = ((Importing *)context)->device;
    Api api = ((Importing *)context)->api;
    if (memcmp(device->description.drivers[api].device.uuid, exporter_of(device)->identity.device,
               UUID_SIZE) != 0)
        dispatch_fail(device->dispatch, apis[api].title, "its device does not have GL's UUID",
                      NULL);
    else
        importers[api]->load(device);
    try_memory(device, api, KIND_BUFFER, 0, false);
    try_semaphore(device, api);
}

/* OpenCL and CUDA do the same for every GL configuration. */
static AbilitySet try_importers(Device *device) {
    static bool tried;
    static AbilitySet abilities;
    for (Api api = API_CL; api < API_COUNT && !tried; api++) {
        ApiCapabilities *can = &device->description.capabilities.apis[api];
        Importing importing = {device, api};
        if (!can->usable || !importers[api] ||
            !startup_try_ability(device, importers[api]->ability, CLAIM_REQUIRED, try_importer,
                                 &importing))
            continue;
        abilities |= (AbilitySet)1 << importers[api]->ability;
        can->imported_formats = startup_try_formats(device, api, can->formats & BRIDGED_FORMATS,
                                                    CLAIM_REQUIRED, try_format, &importing);
    }
    tried = true;
    return abilities;
}

static bool try_buffers(Device *device) {
    if (!startup_begin(device, (StartupTrial){TRIAL_BUFFERS, CLAIM_REQUIRED}))
        return false;
    try_memory(device, API_GL, KIND_BUFFER, 0, false);
    return startup_end(device);
}

void opaque_fd_open(Device *device, GlConfig *gl_config) {
    static Exporter exporter;
    Dispatch *dispatch = device->dispatch;
    device->bridged[BRIDGE_OPAQUE_FD] = &exporter;
    gl_importer.load(device);
    Identity identity = gl_import_identity(device);
    vulkan_open(dispatch, &exporter, &identity, &device->description.exporter);
    if (dispatch->failed)
        return;

    /* A worker does not try every format. */
    capabilities_limit_exports(&device->description.capabilities,
                               device->selection.discovered.max_exported_side);
    AbilitySet found = 0;
    bool has_buffers = try_buffers(device);
    if (gl_imports_semaphores())
        found = startup_try_ability(device, ABILITY_GL_SEMAPHORES, CLAIM_REQUIRED, try_gl_semaphore,
                                    device);
    /* Fences stand in for semaphores only where GL or Vulkan has none (EXT-9). */
    if (!gl_imports_semaphores() || !exporter.has_semaphores)
        found =
            startup_try_ability(device, ABILITY_MAPPED_IMPORT, CLAIM_OPTIONAL, try_mapping, device);
    Importing importing = {device, API_GL, found == ABLE(MAPPED_IMPORT)};
    gl_config->shared_formats[BRIDGE_OPAQUE_FD] =
        startup_try_formats(device, API_GL, gl_config->formats & BRIDGED_FORMATS, CLAIM_REQUIRED,
                            try_format, &importing);
    gl_config->bufferless |= has_buffers ? 0 : ONLY(OPAQUE_FD);
    gl_config->abilities |= found | (found == ABLE(GL_SEMAPHORES) ? try_importers(device) : 0);
    if (!has_buffers && !gl_config->shared_formats[BRIDGE_OPAQUE_FD])
        dispatch_fail(dispatch, "OpenGL", "it imports no buffer and no image", NULL);
}
