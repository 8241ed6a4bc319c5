#include "driver/device/startup.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <string.h>

/* The ways in which a sound driver says that it cannot do this here. */
static const struct {
    const char *call, *error;
} refusals[] = {
    {"cu*", "CUDA_ERROR_NOT_SUPPORTED"},
    /* The kernels are newer than the driver, or the GPU is older than they are. */
    {"cuModuleLoadData", "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"},
    {"cuModuleLoadData", "CUDA_ERROR_NO_BINARY_FOR_GPU"},
    {"cuModuleLoadData", "CUDA_ERROR_JIT_*"},
    /* Other processes have the GPU, or all of its memory. */
    {"cu*Ctx*", "CUDA_ERROR_DEVICE_UNAVAILABLE"},
    {"cu*Ctx*", "CUDA_ERROR_OUT_OF_MEMORY"},
    {"clCreateContext", "CL_DEVICE_NOT_AVAILABLE"},
    /* The loader has no Vulkan driver for this GPU. */
    {"vkCreateInstance", "VK_ERROR_INCOMPATIBLE_DRIVER"},
    {"vkEnumeratePhysicalDevices", "VK_ERROR_INITIALIZATION_FAILED"},
    {"vkGetPhysicalDeviceImageFormatProperties2", "VK_ERROR_FORMAT_NOT_SUPPORTED"},
};

bool startup_is_bug(const StartupTrial *trial, const Failure *failure) {
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (fnmatch(refusals[i].call, failure->call, 0) == 0 &&
            fnmatch(refusals[i].error, failure->error, 0) == 0)
            return false;
    return trial->claim == CLAIM_REQUIRED && failure->is_from_driver;
}

bool startup_same_part(const StartupTrial *a, const StartupTrial *b) {
    return a->kind == b->kind && a->api == b->api && a->format == b->format &&
           a->ability == b->ability && a->bridge == b->bridge && a->platform == b->platform &&
           a->profile == b->profile;
}

Omission *startup_log_find(StartupLog *log, const StartupTrial *trial) {
    for (size_t i = 0; i < MIN(log->count, MAX_OMISSIONS); i++)
        if (startup_same_part(&log->omissions[i].trial, trial))
            return &log->omissions[i];
    return NULL;
}

void startup_log_add(StartupLog *log, const Omission *omission) {
    Omission *earlier = startup_log_find(log, &omission->trial);
    if (earlier)
        *earlier = *omission;
    else if (log->count < MAX_OMISSIONS)
        log->omissions[log->count++] = *omission;
}

static FormatSet discovered_formats(const Device *device, const StartupTrial *trial) {
    const Capabilities *found = &device->selection.discovered;
    return trial->api == API_GL ? found->gl_configs[trial->platform][trial->profile]
                                      .shared_formats[__builtin_ctz(trial->bridge)]
                                : found->apis[trial->api].imported_formats;
}

/* The selection itself says which APIs, profiles and bridges a worker opens. */
static bool was_found_to_work(const Device *device, const StartupTrial *trial) {
    const GlConfig *gl_config =
        &device->selection.discovered.gl_configs[trial->platform][trial->profile];
    if (trial->kind == TRIAL_BUFFERS)
        return !(gl_config->bufferless & trial->bridge);
    if (trial->kind == TRIAL_FORMAT)
        return discovered_formats(device, trial) >> trial->format & 1U;
    return ability_set_has(gl_config->abilities, trial->ability);
}

static bool may_try(const Device *device, const StartupTrial *trial) {
    if (!device->log)
        return was_found_to_work(device, trial);
    const Omission *earlier = startup_log_find(device->log, trial);
    return !earlier || !(earlier->is_fatal || earlier->is_bug);
}

static StartupTrial as_part(const Device *device, StartupTrial trial) {
    if (trial.kind <= TRIAL_BRIDGE)
        return trial;
    const StartupTrial *whole = &device->trials[device->trial_depth - 1];
    trial.api = trial.api ? trial.api : API_GL;
    trial.bridge = whole->bridge;
    trial.platform = whole->platform;
    trial.profile = whole->profile;
    if (trial.claim == CLAIM_REQUIRED && whole->claim != CLAIM_REQUIRED)
        trial.claim = CLAIM_OPTIONAL;
    return trial;
}

static void show_in_breadcrumb(const Device *device) {
    device->dispatch->breadcrumb->trial =
        device->trial_depth ? device->trials[device->trial_depth - 1] : (StartupTrial){0};
}

bool startup_begin(Device *device, StartupTrial trial) {
    trial = as_part(device, trial);
    if (device->dispatch->failed || !may_try(device, &trial))
        return false;
    device->trials[device->trial_depth++] = trial;
    show_in_breadcrumb(device);
    return true;
}

void startup_claim(Device *device, Claim claim) {
    device->trials[device->trial_depth - 1].claim = claim;
    show_in_breadcrumb(device);
}

bool startup_end(Device *device) {
    Dispatch *dispatch = device->dispatch;
    const StartupTrial *trial = &device->trials[--device->trial_depth];
    bool passed = !dispatch->failed;
    if (!passed && !device->log) {
        /* The innermost trial ends first, and is the one at fault. */
        if (!device->refusal.trial.kind)
            device->refusal = (StartupError){*trial, dispatch->failure};
    } else if (!passed) {
        startup_log_add(device->log, &(Omission){*trial, startup_is_bug(trial, &dispatch->failure),
                                                 .failure = dispatch->failure});
        dispatch_recover(dispatch);
    }
    show_in_breadcrumb(device);
    return passed;
}

AbilitySet startup_try_ability(Device *device, Ability ability, Claim claim,
                               void (*make_calls)(void *context), void *context) {
    if (!startup_begin(device, (StartupTrial){TRIAL_ABILITY, claim, .ability = ability}))
        return 0;
    make_calls(context);
    return (AbilitySet)startup_end(device) << ability;
}

bool startup_try_format(Device *device, StartupTrial trial, FormatCalls *make_calls,
                        void *context) {
    if (trial.format != FORMAT_RGBA8)
        trial.claim = MIN(trial.claim, CLAIM_OPTIONAL);
    if (!startup_begin(device, trial))
        return false;
    if (device->log && device->log->abandons_formats)
        dispatch_fail(device->dispatch, "start-up", "it was not tried",
                      "the trials of other formats crashed or hung");
    else
        make_calls(context, trial.format);
    return startup_end(device);
}

FormatSet startup_try_formats(Device *device, Api api, FormatSet possible, Claim claim,
                              FormatCalls *make_calls, void *context) {
    StartupTrial trial = as_part(device, (StartupTrial){TRIAL_FORMAT, claim, api});
    if (!device->log) {
        FormatSet found = possible & discovered_formats(device, &trial);
        trial.format =
            !found || found >> FORMAT_RGBA8 & 1U ? FORMAT_RGBA8 : (Format)__builtin_ctzll(found);
        if (found)
            startup_try_format(device, trial, make_calls, context);
        return found;
    }
    FormatSet *passed = &device->log->passed[trial.platform][trial.profile][api];
    /* rgba8 comes first, so that a fault of every format is reported with the commonest one. */
    for (unsigned i = 0; i < FORMAT_COUNT; i++) {
        trial.format = (Format)((FORMAT_RGBA8 + i) % FORMAT_COUNT);
        if ((possible & ~*passed) >> trial.format & 1U &&
            startup_try_format(device, trial, make_calls, context))
            *passed |= (FormatSet)1 << trial.format;
    }
    return *passed & possible;
}

StartupTrial startup_checked(StartupTrial trial) {
    bool is_sound = trial.kind < TRIAL_KIND_COUNT && trial.claim <= CLAIM_REQUIRED &&
                    trial.api < API_COUNT && trial.format < FORMAT_COUNT &&
                    trial.ability < ABILITY_COUNT && trial.bridge <= ALL_BRIDGES &&
                    trial.platform < PLATFORM_COUNT && trial.profile < PROFILE_COUNT;
    return is_sound ? trial : (StartupTrial){0};
}

bool startup_explain(const Failure *failure, Error *error) {
    return error_set(error, 0, "%.47s: %.63s%s%.600s", failure->call, failure->error,
                     *failure->detail ? ": " : "", failure->detail);
}

void startup_print_part(const StartupTrial *trial, Text *text) {
    if (trial->kind == TRIAL_API)
        text_add(text, apis[trial->api].title);
    else if (trial->kind == TRIAL_PROFILE)
        text_format(text, "the GL profile %s", profile_names[trial->profile]);
    else if (trial->kind == TRIAL_BRIDGE)
        text_add(text, "the bridge ");
    else if (trial->kind == TRIAL_BUFFERS)
        text_add(text, "buffers on ");
    else if (trial->kind == TRIAL_ABILITY)
        text_add(text, ability_phrases[trial->ability]);
    else
        text_format(text, "%s images on ", formats[trial->format].name);
    if (trial->kind != TRIAL_ABILITY)
        bridge_set_print(trial->bridge, text);
    if (trial->kind == TRIAL_FORMAT && trial->api != API_GL)
        text_format(text, " in %s", apis[trial->api].title);
}

bool device_take_error(Dispatch *dispatch, Error *error) {
    dispatch_recover(dispatch);
    return startup_explain(&dispatch->failure, error);
}

bool device_take_trial_error(Device *device, const StartupTrial *trial, Error *error) {
    const Omission *omission = device->log ? startup_log_find(device->log, trial) : NULL;
    if (omission)
        device->dispatch->failure = omission->failure;
    return device_take_error(device->dispatch, error);
}
