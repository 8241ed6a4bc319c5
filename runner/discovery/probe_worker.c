#include "runner/discovery/probe_worker.h"

#include "base/status.h"
#include "driver/exec/open_device.h"
#include "runner/runner.h"
#include "runner/startup_program.h"

#include <string.h>
#include <unistd.h>

/* Shares one object, writes it and reads it back. False if the drivers have refused, as they may.
 * Any other failure is left in the shared state as its finding. */
static bool shares(SharedState *ipc, Runner *runner, StartupTrial part) {
    const GlConfig *gl_config =
        &runner->device.description.capabilities.gl_configs[part.platform][part.profile];
    Bridge bridge = (Bridge)__builtin_ctz(part.bridge);
    FormatSet possible = gl_config->shared_formats[bridge];
    Program program;
    Finding finding;
    if (!bridges[bridge].buffers || gl_config->bufferless & part.bridge) {
        if (!possible)
            return error_set(&ipc->error, 0, "the drivers have no image format in common");
        part.kind = TRIAL_FORMAT;
        part.format = (Format)__builtin_ctzll(possible);
    }
    startup_program(&part, &program);
    program.step_count = 0;
    program.objects[0].mapped = gl_config->abilities & ABLE(MAPPED_IMPORT);
    shared_put_program(ipc, &program);
    TestCase *test = test_case_new(&program);
    Outcome outcome = runner_isolate(runner, test, &finding);
    test_case_free(test);
    if (outcome != OUTCOME_ERROR && outcome != OUTCOME_MISMATCH)
        return true;
    Failure failure = runner->dispatch.failure;
    failure.is_from_driver = true;
    /* A wrong answer about an object shows that it was shared. */
    if (outcome == OUTCOME_ERROR && !startup_is_bug(&part, &failure) &&
        strcmp(finding.call, "clGetGLObjectInfo") != 0)
        return error_set(&ipc->error, 0, "sharing %s failed: %s gave %s",
                         part.kind == TRIAL_FORMAT ? "an image" : "a buffer", finding.call,
                         finding.cause);
    ipc->finding = finding;
    return true;
}

/* The GL configurations that refuse lose the bridge. False if all do. */
static bool try_sharing(SharedState *ipc, Runner *runner, BridgeSet bridge) {
    Capabilities *capabilities = &runner->device.description.capabilities;
    bool works = false;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            GlConfig *gl_config = &capabilities->gl_configs[platform][profile];
            StartupTrial part = {TRIAL_BRIDGE, runner->device.bridge_claim,
                                 API_GL,       .bridge = bridge,
                                 platform,     profile};
            if (!(gl_config->bridges & bridge) || *ipc->finding.signature)
                continue;
            if (shares(ipc, runner, part)) {
                works = true;
                continue;
            }
            gl_config->bridges &= ~bridge;
            Omission omission = {part, .failure = {.call = "start-up"}};
            string_copy_plain(omission.failure.error, sizeof omission.failure.error,
                              "sharing an object failed");
            string_copy_plain(omission.failure.detail, sizeof omission.failure.detail,
                              ipc->error.message);
            startup_log_add(&ipc->probe.startup_log, &omission);
        }
    }
    return works;
}

static bool probe(SharedState *ipc) {
    static Runner runner;
    const Request *request = &ipc->request;
    bool works = runner_open(&runner, &ipc->breadcrumb, &request->selection, request->apis,
                             request->bridges, &ipc->probe.startup_log, &ipc->error);
    /* The driver may not survive what comes next. */
    ipc->description = runner.device.description;
    /* The trial of egl-stream has connected both ends of a stream. */
    if (!works || !request->bridges || request->bridges == bridges_with(SHARING_FRAMES))
        return works;
    works = try_sharing(ipc, &runner, request->bridges);
    ipc->description = runner.device.description;
    return works;
}

void probe_serve(SharedState *ipc) {
    const Request *request = &ipc->request;
    if (request->task == TASK_LIST) {
        Api api = (Api)__builtin_ctz(request->apis);
        ipc->breadcrumb.trial = (StartupTrial){TRIAL_API, CLAIM_OPTIONAL, api};
        device_list(&(Dispatch){&ipc->breadcrumb}, api, &ipc->probe.listing);
    } else {
        ipc->refused = !probe(ipc);
    }
    ipc->finished = true;
    _exit(STATUS_CLEAN);
}
