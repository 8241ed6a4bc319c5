#include "triage/finding.h"

#include "program/print.h"
#include "triage/wording.h"

#include <stdio.h>
#include <string.h>

const char *const finding_kind_names[FINDING_KIND_COUNT] = {"mismatch", "crash", "hang", "error"};

static uint32_t step_number(const Plan *plan, uint32_t operation) {
    return operation == NO_STEP ? 0 : plan->operations[operation].index + 1;
}

static void add_object_facts(const Object *object, Text *facts) {
    static const char *const types[CHANNEL_TYPE_COUNT] = {"uint", "sint", "unorm"};
    if (object->kind == KIND_IMAGE)
        text_format(facts, " format=%s channel=%s", formats[object->format].name,
                    types[formats[object->format].type]);
    if (object->egl_image)
        text_add(facts, " share=egl-image");
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(object->bridges, bridge))
            text_format(facts, " bridge=%s", bridges[bridge].name);
}

/* `object` is the one that was wrong, or NULL. */
static void start(Finding *finding, FindingKind kind, const Plan *plan, uint32_t operation,
                  const Object *object) {
    const Program *program = plan->program;
    Text facts = {0};
    *finding = (Finding){.kind = kind, .step = step_number(plan, operation), .rules = plan->rules};
    if (operation != NO_STEP) {
        const Step *step = &plan->operations[operation].step;
        text_format(&facts, " verb=%s", verb_names[actions[step->action].verb]);
        if (actions[step->action].via)
            text_format(&facts, " via=%s", actions[step->action].via);
        if (step_has_source(step) && step_has_target(step))
            text_format(&facts, " objects=%s",
                        step->source.object == step->target.object ? "one" : "two");
        for (uint32_t i = 0; i < program->object_count; i++) {
            if (step_touches(step, i)) {
                add_object_facts(&program->objects[i], &facts);
                finding->bridges |= program->objects[i].bridges;
            }
        }
    } else if (object) {
        add_object_facts(object, &facts);
        finding->bridges = object->bridges;
    }
    if (!finding->bridges)
        finding->bridges = program_bridges(program);
    string_copy_plain(finding->facts, sizeof finding->facts, text_string(&facts));
    text_free(&facts);
}

static void sign(Finding *finding, const char *call, const char *cause, const char *class) {
    string_copy_plain(finding->call, sizeof finding->call, call);
    string_copy_plain(finding->cause, sizeof finding->cause, cause);
    snprintf(finding->signature, sizeof finding->signature, "%s:%s:%s",
             finding_kind_names[finding->kind], finding->call, class);
    for (char *space = finding->signature; (space = strchr(space, ' '));)
        *space = '-';
}

static const char *call_of(const Plan *plan, uint32_t operation) {
    return actions[plan->operations[operation].step.action].call;
}

/* The call that gives an object its first contents. */
static const char *first_write_of(const Object *object) {
    Action action = action_find(object_origin(object), VERB_FILL);
    while (actions[action].target != object->kind)
        action++;
    return actions[action].call;
}

static void from_mismatch(Finding *finding, const Run *run) {
    const Plan *plan = run->plan;
    const Explanation *explanation = &run->verdict.explanation;
    const Object *object = &plan->program->objects[explanation->region.object];
    const char *read = run->verdict.faulty_read;
    start(finding, FINDING_MISMATCH, plan, read ? NO_STEP : explanation->blamed, object);
    if (read) {
        sign(finding, read, "misread", "misread");
    } else {
        finding->race = !run->serial && explanation->edge != NO_STEP;
        finding->wait_step = step_number(plan, explanation->edge);
        if (explanation->other != explanation->blamed)
            finding->other_step = step_number(plan, explanation->other);
        /* How much of a write goes missing varies from run to run, and so does which side of a
         * lost wait shows it. */
        Cause class = explanation->cause == CAUSE_TORN ? CAUSE_STALE : explanation->cause;
        const char *call = finding->race                    ? call_of(plan, explanation->edge)
                           : explanation->blamed != NO_STEP ? call_of(plan, explanation->blamed)
                                                            : first_write_of(object);
        sign(finding, call, cause_names[explanation->cause],
             finding->race ? "race" : cause_names[class]);
    }
    finding->serial = run->serial;
    wording_mismatch(finding, run);
}

/* Where a driver works in the background, a failure surfaces in whichever call comes next. When
 * only one operation was under way, it is that operation's. */
static void from_place(Finding *finding, FindingKind kind, const Plan *plan, Place place,
                       bool serial, const char *call, const char *cause) {
    bool working = place.phase == PHASE_STEPS || place.phase == PHASE_DRAIN;
    uint32_t operation = working && place.operation < plan->count ? place.operation : NO_STEP;
    start(finding, kind, plan, operation, NULL);
    bool direct =
        operation == NO_STEP ||
        (place.phase == PHASE_STEPS &&
         (kind == FINDING_ERROR || actions[plan->operations[operation].step.action].api == API_GL));
    finding->serial = serial;
    sign(finding, serial && !direct ? call_of(plan, operation) : call, cause, cause);
    wording_place(finding, plan, (Place){place.phase, place.lane, operation}, call);
}

void finding_from_run(Finding *finding, const Run *run) {
    const Failure *failure = &run->verdict.failure;
    if (run->verdict.outcome == OUTCOME_MISMATCH) {
        from_mismatch(finding, run);
        return;
    }
    from_place(finding, FINDING_ERROR, run->plan, failure->place, run->serial, failure->call,
               failure->error);
    wording_add_foreign(finding, failure->detail);
}

void finding_from_beacon(Finding *finding, FindingKind kind, const char *cause,
                         const Beacon *beacon, const Plan *plan) {
    /* A dying driver may have written anything here. */
    char call[CALL_NAME_SIZE] = "";
    memcpy(call, beacon->call, sizeof call - 1);
    from_place(finding, kind, plan, beacon->place, beacon->alone, call, cause);
}

void finding_print(const Finding *finding, Text *text) {
    text_format(text, "%s\n  %s\n", finding->signature, finding->symptom);
    for (const char *line = finding->detail; *line;) {
        size_t length = strcspn(line, "\n");
        text_format(text, "    %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

void finding_print_driver(Api api, const DeviceInfo *device, Text *text) {
    text_format(text, "%s %s (%s), version %s", apis[api].name, device->name, device->vendor,
                device->version);
}

void finding_annotate(const Finding *finding, const Description *description, Program *program) {
    Text note = {0};
    program_clear_notes(program);
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (!description->capabilities.apis[api].usable)
            continue;
        finding_print_driver(api, &description->drivers[api].device, &note);
        program_add_note(program, "driver", text_string(&note));
        text_clear(&note);
    }
    text_format(&note, "%s: %s", finding->signature, finding->symptom);
    program_add_note(program, "symptom", text_string(&note));
    text_free(&note);
}
