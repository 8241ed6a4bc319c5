#include "finding/finding.h"

#include "base/memory.h"
#include "driver/device/startup.h"
#include "driver/exec/call_catalog.h"
#include "finding/describe.h"
#include "finding/load.h"
#include "finding/poison.h"
#include "oracle/rerunnable.h"
#include "program/churn.h"
#include "program/object_flags.h"
#include "program/print.h"
#include "program/step_calls.h"
#include "program/surface.h"

#include <stdio.h>
#include <string.h>

const char *const finding_kind_names[FINDING_KIND_COUNT] = {"mismatch", "crash", "hang", "error",
                                                            "leak"};

static uint32_t step_number(const Plan *plan, uint32_t operation) {
    return operation == NO_STEP ? 0 : plan->operations[operation].index + 1;
}

enum { NO_OBJECT = MAX_OBJECTS };

/* The host's steps use memory that another API has made. */
static Api api_at(const Plan *plan, uint32_t operation, uint32_t object) {
    const Program *program = plan->program;
    const Step *step = operation == NO_STEP ? NULL : &plan->operations[operation].step;
    if (step && step->timeline != HOST_TIMELINE)
        return program->timelines[step->timeline].api;
    object = step ? step_subject(step).object : object < program->object_count ? object : 0;
    return program->object_count ? object_origin(&program->objects[object]) : API_HOST;
}

/* `object` counts where there is no operation. */
static void start(Finding *finding, FindingKind kind, const Plan *plan, uint32_t operation,
                  bool serial, uint32_t object) {
    const Program *program = plan->program;
    *finding = (Finding){.kind = kind,
                         .api = api_at(plan, operation, object),
                         .step = step_number(plan, operation),
                         .serial = serial,
                         .rules = plan->rules};
    for (uint32_t i = 0; i < program->object_count; i++)
        if (operation == NO_STEP ? i == object : step_touches(&plan->operations[operation].step, i))
            finding->bridges |= program->objects[i].bridges;
    if (!finding->bridges)
        finding->bridges = program_bridges(program);
}

static void sign(Finding *finding, const char *call, const char *cause, const char *class) {
    string_copy_plain(finding->call, sizeof finding->call, call);
    string_copy_plain(finding->cause, sizeof finding->cause, cause);
    snprintf(finding->signature, sizeof finding->signature, "%s:%s:%s",
             finding_kind_names[finding->kind], finding->call, class);
    for (char *space = finding->signature; (space = strchr(space, ' '));)
        *space = '-';
    finding->rules |= rules_of_signature(finding->signature);
    if (call_catalog_api(call) != API_HOST)
        finding->api = call_catalog_api(call);
}

/* The call that gives an object its first contents. */
static const char *first_write_of(const Program *program, uint32_t index) {
    if (!object_flag_lets_host_write(program->objects[index].flag))
        return "clEnqueueCopyBuffer";
    Action action = action_find(object_origin(&program->objects[index]), VERB_FILL);
    while (actions[action].target != program->objects[index].kind)
        action++;
    return step_main_call(program, &(Step){action, .target = region_whole(program, index)});
}

/* The host's pointer into imported memory is plain memory, and its step calls no driver. Wrong
 * bytes there mean that GL has put the object somewhere else. */
static const char *data_call_of(const Plan *plan, uint32_t operation) {
    const Step *step = &plan->operations[operation].step;
    if (!action_has(step->action, TRAIT_NO_CALL) ||
        actions[step->action].bridges != ONLY(OPAQUE_FD))
        return plan_call(plan, operation);
    return plan->program->objects[step_subject(step).object].kind == KIND_IMAGE
               ? "glTexStorageMem2DEXT"
               : "glBufferStorageMemEXT";
}

static void from_mismatch(Finding *finding, const Run *run) {
    const Plan *plan = run->plan;
    const Explanation *explanation = &run->verdict.explanation;
    const char *read = run->verdict.faulty_read;
    start(finding, FINDING_MISMATCH, plan, read ? NO_STEP : explanation->blamed, run->serial,
          explanation->region.object);
    finding->evidence = explanation->evidence;
    if (read) {
        sign(finding, read, MISREAD, MISREAD);
    } else {
        finding->race = !run->serial && explanation->edge != NO_STEP;
        finding->wait_step = step_number(plan, explanation->edge);
        if (explanation->other != explanation->blamed)
            finding->other_step = step_number(plan, explanation->other);
        /* How much of a write goes missing varies from run to run, and so does which side of a
         * lost wait shows it. */
        Cause class = explanation->cause == CAUSE_TORN ? CAUSE_STALE : explanation->cause;
        const char *call = finding->race ? plan_call(plan, explanation->edge)
                           : explanation->blamed != NO_STEP
                               ? data_call_of(plan, explanation->blamed)
                               : first_write_of(plan->program, explanation->region.object);
        sign(finding, call, cause_names[explanation->cause],
             finding->race ? "race" : cause_names[class]);
    }
    describe_mismatch(finding, run);
}

/* Where a driver works in the background, a failure surfaces in whichever call comes next. When
 * only one operation was under way, it is that operation's. */
static void from_place(Finding *finding, FindingKind kind, const Plan *plan, Place place,
                       bool serial, const char *call, const char *cause) {
    bool working = place.phase == PHASE_STEPS || place.phase == PHASE_DRAIN;
    uint32_t operation = working && place.operation < plan->count ? place.operation : NO_STEP;
    start(finding, kind, plan, operation, serial, NO_OBJECT);
    /* A callback is judged after the wait for its queue, but it is not the step's call. */
    bool direct =
        operation == NO_STEP || strcmp(call, "clSetEventCallback") == 0 ||
        (place.phase == PHASE_STEPS &&
         (kind == FINDING_ERROR || actions[plan->operations[operation].step.action].api == API_GL));
    sign(finding, serial && !direct ? plan_call(plan, operation) : call, cause, cause);
    describe_place(finding, plan, (Place){place.phase, operation}, call);
}

void finding_from_run(Finding *finding, const Run *run) {
    const Failure *failure = &run->verdict.failure;
    if (run->verdict.outcome == OUTCOME_MISMATCH) {
        from_mismatch(finding, run);
        return;
    }
    from_place(finding, FINDING_ERROR, run->plan, failure->place, run->serial, failure->call,
               failure->error);
    describe_add_line(finding, failure->detail);
}

/* Its calls are the same whichever step it is on, so that step does not name a failure in them. */
static bool is_churning(const Plan *plan, Place place) {
    return place.phase == PHASE_STEPS && place.operation < plan->count &&
           plan->operations[place.operation].step.churn;
}

void finding_from_breadcrumb(Finding *finding, FindingKind kind, const char *cause,
                             const Breadcrumb *breadcrumb, const Plan *plan) {
    /* A dying driver may have written anything here. */
    char call[CALL_NAME_SIZE] = "";
    memcpy(call, breadcrumb->call, sizeof call - 1);
    from_place(finding, kind, plan, breadcrumb->place, breadcrumb->serial, call, cause);
    if (is_churning(plan, breadcrumb->place) && !breadcrumb->crashed_elsewhere)
        sign(finding, call, cause, cause);
    /* Or each call that it happened to interrupt would make it a new finding. */
    if (breadcrumb->crashed_elsewhere && !breadcrumb->serial)
        snprintf(finding->signature, sizeof finding->signature, "crash:driver-thread:%s",
                 finding->cause);
}

static const char *const resource_names[RESOURCE_COUNT] = {"descriptors", "references", "heap",
                                                           "mappings", "device-memory"};

void finding_from_leak(Finding *finding, const Plan *plan, const Leak *leak) {
    const char *resource = resource_names[leak->growth.resource];
    uint32_t operation = leak->step ? 0 : NO_STEP;
    while (leak->step && operation + 1 < plan->count && step_number(plan, operation) < leak->step)
        operation++;
    start(finding, FINDING_LEAK, plan, operation, false, leak->object);
    sign(finding,
         leak->is_of_churn ? churn_main_call(plan->program, &plan->operations[operation].step)
         : leak->step      ? plan_call(plan, operation)
         : leak->view      ? view_main_call(leak->view)
                           : object_main_call(&plan->program->objects[leak->object]),
         resource, resource);
    finding->growth = leak->growth;
    describe_leak(finding, plan, operation, leak);
}

void finding_from_slow_leak(Finding *finding, const Plan *plan, Workload workload, Growth growth) {
    const char *resource = resource_names[growth.resource];
    start(finding, FINDING_LEAK, plan, NO_STEP, false, NO_OBJECT);
    sign(finding, workload_names[workload], resource, resource);
    describe_slow_leak(finding, workload, growth);
}

void finding_from_gpu_fault(Finding *finding, const Plan *plan, const char *code,
                            const char *line) {
    start(finding, FINDING_CRASH, plan, NO_STEP, false, NO_OBJECT);
    sign(finding, "gpu-fault", code, code);
    snprintf(finding->symptom, sizeof finding->symptom, "the kernel logged a GPU fault: %.250s",
             line);
    describe_add_line(finding,
                      "Any step of its program may be at fault. Fencepost does not run that "
                      "program again, since a fault can harm the GPU's other users.");
}

bool finding_is_gpu_fault(const Finding *finding) {
    return string_starts_with(finding->signature, "crash:gpu-fault:");
}

void finding_add_soak_place(Finding *finding, SoakPlace place) {
    /* A dying driver may have written anything there. */
    place.workload %= WORKLOAD_COUNT;
    finding->soak = place;
    describe_soak_place(finding);
}

void finding_note_unadvertised(Finding *finding, const Capabilities *capabilities) {
    if (finding->unadvertised || !(finding->bridges & capabilities->unadvertised))
        return;
    finding->unadvertised = true;
    describe_add_line(finding, "The device does not list cl_khr_gl_sharing, though cl-gl works on "
                               "it. Its vendor has promised nothing of that bridge.");
}

static void add_gl_config(Finding *finding, const Capabilities *capabilities,
                          const Program *program, Platform platform) {
    finding->uses_gl = program_used_apis(program) >> API_GL & 1U;
    if (!finding->uses_gl)
        return;
    finding->platform = platform;
    finding->profile = program->profile;
    finding_note_unadvertised(finding, capabilities);
}

void finding_add_gl_config(Finding *finding, const Capabilities *capabilities,
                           const Program *program) {
    add_gl_config(finding, capabilities, program, capabilities_platform(capabilities, program));
}

void finding_from_startup(Finding *finding, FindingKind kind, const StartupError *error,
                          const Plan *plan, const Capabilities *capabilities) {
    const Failure *failure = &error->failure;
    start(finding, kind, plan, NO_STEP, true, 0);
    finding->at_startup = true;
    sign(finding, failure->call, failure->error, failure->error);
    describe_startup(finding, &error->trial);
    describe_add_line(finding, failure->detail);
    add_gl_config(finding, capabilities, plan->program, error->trial.platform);
}

void finding_print(const Finding *finding, Text *text) {
    text_format(text, "%s\n  %s\n", finding->signature, finding->symptom);
    for (const char *line = finding->detail; *line;) {
        size_t length = strcspn(line, "\n");
        text_format(text, "    %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
    if (load_in_force)
        text_format(text, "    It was seen with --load %s.\n", load_names[load_in_force]);
}

void finding_print_driver(const char *api, const DeviceInfo *device, Text *text) {
    text_format(text, "%s %s (%s), version %s", api, device->name, device->vendor, device->version);
}

void finding_annotate(const Finding *finding, const Description *description, Program *program) {
    Text note = {0};
    poison_clear_other_notes(program);
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (!description->capabilities.apis[api].usable)
            continue;
        finding_print_driver(apis[api].name, &description->drivers[api].device, &note);
        if (api == API_GL && finding->uses_gl)
            text_format(&note, NOTED_PLATFORM "%s", platform_names[finding->platform]);
        program_add_note(program, "driver", text_string(&note));
        text_clear(&note);
    }
    if (program_bridges(program) & ONLY(OPAQUE_FD)) {
        finding_print_driver(EXPORTER_NAME, &description->exporter.device, &note);
        program_add_note(program, "driver", text_string(&note));
        text_clear(&note);
    }
    if (load_in_force) {
        text_format(&note, NOTED_LOAD " %s", load_names[load_in_force]);
        program_add_note(program, "driver", text_string(&note));
        text_clear(&note);
    }
    text_format(&note, "%s: %s", finding->signature, finding->symptom);
    program_add_note(program, "symptom", text_string(&note));
    text_free(&note);
}

bool finding_blames_witness(const Finding *finding) {
    return strstr(finding->symptom, "from the witness of");
}

bool finding_is_accepted_breach(const Finding *finding) {
    return finding->kind == FINDING_ERROR && strstr(finding->signature, ":no-error-for-");
}

bool finding_is_lack_of_memory(const Finding *finding) {
    static const char *const errors[] = {"_OUT_OF_", "ALLOCATION_FAILURE", "BAD_ALLOC", "ENOMEM",
                                         "Cannot allocate memory"};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (finding->kind == FINDING_ERROR && strstr(finding->cause, errors[i]))
            return true;
    return false;
}
