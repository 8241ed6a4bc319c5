#include "driver/device/pinning.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>
#include <xxhash.h>

/* A bit for each device of a listing. */
typedef uint64_t Devices;

static uint64_t fingerprint(const DeviceInfo *device) {
    return XXH64(device->name, strlen(device->name), XXH64(device->uuid, UUID_SIZE, 0)) | 1U;
}

bool pinning_allows(const Selection *selection, Api api, const DeviceInfo *device) {
    return !selection->pins[api] || selection->pins[api] == fingerprint(device);
}

static bool is_nvidia(const DeviceInfo *device) {
    return !device->software && strncasecmp(device->vendor, "NVIDIA", strlen("NVIDIA")) == 0;
}

/* It may be written as nvidia-smi does, with "GPU-" and dashes. */
static bool is_uuid_of(const char *word, const DeviceInfo *device) {
    Text digits = {0};
    Text uuid = {0};
    for (word += strncasecmp(word, "GPU-", 4) == 0 ? 4 : 0; *word; word++)
        text_append(&digits, word, *word != '-');
    matching_print_uuid(device, &uuid);
    bool is_it = uuid.size && strcasecmp(text_string(&digits), uuid.bytes) == 0;
    text_free(&digits);
    text_free(&uuid);
    return is_it;
}

/* CUDA and NVIDIA's OpenCL show only the GPUs of CUDA_VISIBLE_DEVICES, and so can say which was
 * meant. EGL shows NVIDIA's whatever that says. Other vendors' OpenCL may lack the GPU that was
 * meant and show another, so for them the whole of OpenGL's list must have only one. */
static bool is_named(const char *word, Api api, const DeviceInfo *device) {
    if (device->software)
        return false;
    return is_uuid_of(word, device) ||
           (is_nvidia(device) == (api != API_GL) &&
            (strcasecmp(word, GPU_VISIBLE) == 0 || strcasestr(device->name, word) ||
             strcasestr(device->vendor, word)));
}

/* A driver may list one GPU twice. */
static bool is_one_gpu(const Listing *listing, Devices devices) {
    const DeviceInfo *first = &listing->devices[__builtin_ctzll(devices)];
    for (devices &= devices - 1; devices; devices &= devices - 1) {
        const DeviceInfo *other = &listing->devices[__builtin_ctzll(devices)];
        if (!matching_has_uuid(first) || memcmp(first->uuid, other->uuid, UUID_SIZE) != 0)
            return false;
    }
    return true;
}

static bool refuse_among(const Listing listings[API_COUNT], const char *reason, Error *error) {
    Text text = {0};
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (!listings[api].count)
            text_format(&text, "\n  %-8snone", apis[api].title);
        for (int i = 0; i < listings[api].count; i++) {
            text_format(&text, "\n  %-8s%.40s  ", apis[api].title, listings[api].devices[i].name);
            matching_print_uuid(&listings[api].devices[i], &text);
        }
    }
    error_set(error, 0, "--gpu: %s. The devices are:%s", reason, text_string(&text));
    text_free(&text);
    return false;
}

static bool has_hardware(const Listing listings[API_COUNT]) {
    bool has = false;
    for (Api api = API_GL; api < API_COUNT; api++)
        for (int i = 0; i < listings[api].count; i++)
            has |= !listings[api].devices[i].software;
    return has;
}

/* Leaves `gpu` as software if the CPU's drivers are to be used. */
static bool find_gpu(const Listing listings[API_COUNT], const DeviceOptions *device_options,
                     DeviceInfo *gpu, Error *error) {
    static const Api witnesses[] = {API_CUDA, API_CL, API_GL};
    *gpu = (DeviceInfo){.name = "a CPU driver", .software = true};
    if (strcasecmp(device_options->gpu, GPU_NONE) == 0)
        return true;
    for (size_t w = 0; w < COUNT_OF(witnesses); w++) {
        const Listing *listing = &listings[witnesses[w]];
        Devices named = 0;
        for (int i = 0; i < listing->count; i++)
            named |= (Devices)is_named(device_options->gpu, witnesses[w], &listing->devices[i])
                     << i;
        if (!named)
            continue;
        *gpu = listing->devices[__builtin_ctzll(named)];
        return is_one_gpu(listing, named) ||
               refuse_among(listings,
                            "several GPUs could be meant: hide the others, or give a UUID", error);
    }
    if (has_hardware(listings))
        return refuse_among(listings,
                            "no GPU is surely the one that is meant. NVIDIA's must show in CUDA or "
                            "OpenCL, or be given by UUID",
                            error);
    return device_options->allows_cpu ||
           refuse_among(listings, "no driver shows a GPU, and --allow-cpu is not given", error);
}

static Devices find_same(const Listing *listing, const DeviceInfo *gpu) {
    Devices same = 0;
    for (int i = 0; i < listing->count; i++)
        same |= (Devices)matching_same(&listing->devices[i], gpu) << i;
    return same;
}

/* Where a UUID is missing, only the vendor is alike, and so each API must have one such GPU. */
static bool is_surely(const Listing listings[API_COUNT], const DeviceInfo *device,
                      const DeviceInfo *gpu) {
    bool is_sure = true;
    if (device->software || (matching_has_uuid(device) && matching_has_uuid(gpu)))
        return true;
    for (Api api = API_GL; api < API_COUNT; api++) {
        Devices alike = find_same(&listings[api], matching_has_uuid(gpu) ? device : gpu);
        is_sure &= !alike || is_one_gpu(&listings[api], alike);
    }
    return is_sure;
}

static int follow(const Listing listings[API_COUNT], Api api, const DeviceInfo *gpu) {
    const Listing *listing = &listings[api];
    for (int i = 0; i < listing->count; i++)
        if (matching_same(&listing->devices[i], gpu) &&
            is_surely(listings, &listing->devices[i], gpu))
            return i;
    return NO_DEVICE;
}

bool pinning_select(Listing listings[API_COUNT], const DeviceOptions *device_options, unsigned used,
                    Selection *selection, Error *error) {
    DeviceInfo gpu;
    *selection = (Selection){0};
    if (device_options->wish[API_GL] || device_options->wish[API_CL] ||
        device_options->wish[API_CUDA])
        return error_set(error, 0,
                         "--gpu chooses the device of every API, so it cannot go with --devices, "
                         "--gl-device, --cl-device or --cuda-device");
    if (!find_gpu(listings, device_options, &gpu, error))
        return false;
    if (!is_nvidia(&gpu))
        used &= ~(1U << API_CUDA);
    for (Api api = 0; api < API_COUNT; api++) {
        int index = follow(listings, api, &gpu);
        if (index == NO_DEVICE && device_options->allows_cpu)
            index = follow(listings, api, &(DeviceInfo){.software = true});
        selection->index[api] = index;
        if (index != NO_DEVICE)
            selection->pins[api] = fingerprint(&listings[api].devices[index]);
    }
    Error lacks[API_COUNT] = {0};
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (!listings[api].count || selection->index[api] != NO_DEVICE)
            continue;
        error_set(&lacks[api], 0, "%s has no device that is surely %s", apis[api].title, gpu.name);
        if (used >> api & 1U)
            return refuse_among(listings, lacks[api].message, error);
    }
    for (Api api = API_GL; api < API_COUNT; api++)
        if (*lacks[api].message)
            listings[api] = (Listing){.error = lacks[api]};
    return true;
}
