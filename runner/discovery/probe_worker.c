#include "runner/discovery/probe_worker.h"

#include "base/status.h"
#include "driver/exec/open_device.h"
#include "runner/runner.h"
#include "runner/startup_program.h"

#include <string.h>
#include <unistd.h>

/* Shares one object, writes it and reads it back. False if the drivers have refused, as they may.
 * Any other failure is left in the exchange as its finding. */
static bool shares(Exchange *exchange, Rig *rig, StartupTrial part) {
    const Flavour *flavour =
        &rig->device.description.capabilities.flavours[part.platform][part.profile];
    Bridge bridge = (Bridge)__builtin_ctz(part.bridge);
    FormatSet possible = flavour->shared_formats[bridge];
    Program program;
    Finding finding;
    if (!bridges[bridge].buffers || flavour->bufferless & part.bridge) {
        if (!possible)
            return refuse(&exchange->problem, 0, "the drivers have no image format in common");
        part.kind = TRIAL_FORMAT;
        part.format = (Format)__builtin_ctzll(possible);
    }
    startup_program(&part, &program);
    program.step_count = 0;
    program.objects[0].mapped = flavour->abilities & ABLE(MAPPED_IMPORT);
    exchange_begin_batch(exchange, &program);
    Trial *trial = trial_new(&program);
    Outcome outcome = rig_isolate(rig, trial, 0, &finding);
    trial_free(trial);
    if (outcome != OUTCOME_ERROR && outcome != OUTCOME_MISMATCH)
        return true;
    Failure failure = rig->door.failure;
    failure.is_from_driver = true;
    /* A wrong answer about an object shows that it was shared. */
    if (outcome == OUTCOME_ERROR && !startup_is_bug(&part, &failure) &&
        strcmp(finding.call, "clGetGLObjectInfo") != 0)
        return refuse(&exchange->problem, 0, "sharing %s failed: %s gave %s",
                      part.kind == TRIAL_FORMAT ? "an image" : "a buffer", finding.call,
                      finding.cause);
    exchange->finding = finding;
    return true;
}

/* The flavours that refuse lose the bridge. False if all do. */
static bool try_sharing(Exchange *exchange, Rig *rig, BridgeSet bridge) {
    Capabilities *capabilities = &rig->device.description.capabilities;
    bool works = false;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            Flavour *flavour = &capabilities->flavours[platform][profile];
            StartupTrial part = {TRIAL_BRIDGE, rig->device.bridge_claim,
                                 API_GL,       .bridge = bridge,
                                 platform,     profile};
            if (!(flavour->bridges & bridge) || *exchange->finding.signature)
                continue;
            if (shares(exchange, rig, part)) {
                works = true;
                continue;
            }
            flavour->bridges &= ~bridge;
            Omission omission = {part, .failure = {.call = "start-up"}};
            string_copy_plain(omission.failure.error, sizeof omission.failure.error,
                              "sharing an object failed");
            string_copy_plain(omission.failure.detail, sizeof omission.failure.detail,
                              exchange->problem.message);
            startup_log_add(&exchange->startup_log, &omission);
        }
    }
    return works;
}

static bool probe(Exchange *exchange) {
    static Rig rig;
    const Request *request = &exchange->request;
    bool works = rig_survey(&rig, &exchange->beacon, &request->selection, request->apis,
                            request->bridges, &exchange->startup_log, &exchange->problem);
    /* The driver may not survive what comes next. */
    exchange->description = rig.device.description;
    /* The trial of egl-stream has connected both ends of a stream. */
    if (!works || !request->bridges || request->bridges == ONLY(EGL_STREAM))
        return works;
    works = try_sharing(exchange, &rig, request->bridges);
    exchange->description = rig.device.description;
    return works;
}

void probe_serve(Exchange *exchange) {
    const Request *request = &exchange->request;
    if (request->task == TASK_LIST) {
        Api api = (Api)__builtin_ctz(request->apis);
        exchange->beacon.trial = (StartupTrial){TRIAL_API, CLAIM_OPTIONAL, api};
        device_list(&(Door){&exchange->beacon}, api, &exchange->listing);
    } else {
        exchange->refused = !probe(exchange);
    }
    exchange->finished = true;
    _exit(STATUS_CLEAN);
}
