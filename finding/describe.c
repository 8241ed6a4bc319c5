#include "finding/describe.h"

#include "driver/device/startup.h"
#include "program/print.h"
#include "program/surface.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void keep(Finding *finding, Text *symptom, Text *detail) {
    string_copy_plain(finding->symptom, sizeof finding->symptom, text_string(symptom));
    snprintf(finding->detail, sizeof finding->detail, "%s", text_string(detail));
    text_free(symptom);
    text_free(detail);
}

static void name_operation(const Plan *plan, uint32_t index, Text *text) {
    if (index == NO_STEP) {
        text_add(text, "the set-up");
        return;
    }
    const Operation *operation = &plan->operations[index];
    text_format(text, "%sstep %u", operation->witness ? "the witness of " : "",
                operation->index + 1);
    if (operation->round)
        text_format(text, " (round %u)", operation->round + 1);
}

static void quote_operation(const Plan *plan, uint32_t index, Text *text) {
    if (index == NO_STEP)
        return;
    name_operation(plan, index, text);
    text_add(text, ": ");
    print_step(plan->program, &plan->operations[index].step, text);
    text_add(text, "\n");
}

static void say_cause(const Plan *plan, const Explanation *explanation, Text *text) {
    bool own = explanation->other == explanation->blamed || explanation->other == NO_STEP;
    switch (explanation->cause) {
    case CAUSE_STALE:
    case CAUSE_TORN: {
        bool torn = explanation->cause == CAUSE_TORN;
        if (own) {
            text_add(text, torn ? "only part of its write arrived" : "its write is missing");
            return;
        }
        text_add(text, torn ? "it saw only part of the write of " : "it missed the write of ");
        name_operation(plan, explanation->other, text);
        return;
    }
    case CAUSE_EARLY:
        text_add(text, "it saw the write of the later ");
        name_operation(plan, explanation->other, text);
        return;
    case CAUSE_MISPLACED:
        text_format(text, "they belong at byte %zu of %s", explanation->from_offset,
                    plan->program->objects[explanation->from_object].name);
        return;
    case CAUSE_BYSTANDER:
        text_add(text, "they lie outside what it was to write");
        return;
    case CAUSE_OFF_BY_ONE:
        text_add(text, "normalized values are one away from the nearest");
        return;
    default:
        text_add(text, "nothing in the program's history explains them");
    }
}

static void show_window(const Program *program, const Explanation *explanation, Text *text) {
    const Object *object = &program->objects[explanation->region.object];
    Region around = region_around(program, explanation->region.object, explanation->first_offset);
    Surface surface = region_surface(program, around);
    size_t texel = (explanation->first_offset - surface.start) / surface.texel;
    text_format(text, "from byte %zu of %s", explanation->first_offset, object->name);
    if (object->kind == KIND_IMAGE) {
        text_format(text, " (texel %zu,%zu", texel % surface.width, texel / surface.width);
        if (object->layout.last_level || object->layout.last_layer)
            text_format(text, " of level %u, layer %u", around.level, around.layer);
        text_format(text, ", %s)", formats[object->format].name);
    }
    text_add(text, ":\nexpected");
    for (size_t i = 0; i < explanation->window_size; i++)
        text_format(text, " %02x", explanation->expected[i]);
    text_add(text, "\nactual  ");
    for (size_t i = 0; i < explanation->window_size; i++)
        text_format(text, " %02x", explanation->actual[i]);
    text_add(text, "\n        ");
    for (size_t i = 0; i < explanation->window_size; i++)
        text_add(text, explanation->expected[i] == explanation->actual[i] ? "   " : " ^^");
    text_add(text, "\n");
}

void describe_mismatch(Finding *finding, const Run *run) {
    const Plan *plan = run->plan;
    const Explanation *explanation = &run->verdict.explanation;
    Text symptom = {0};
    Text detail = {0};
    text_format(&symptom, "%zu wrong byte%s in %s", explanation->wrong_count,
                plural(explanation->wrong_count),
                plan->program->objects[explanation->region.object].name);
    if (run->verdict.faulty_read) {
        text_format(&symptom, " as %s reads it; another way of reading gives the right ones",
                    finding->call);
        if (run->serial && explanation->time) {
            text_add(&detail, "after ");
            quote_operation(plan, explanation->time - 1, &detail);
        }
    } else {
        text_add(&symptom, " from ");
        name_operation(plan, explanation->blamed, &symptom);
        text_format(&symptom, ", %s: ", finding->cause);
        say_cause(plan, explanation, &symptom);
        quote_operation(plan, explanation->blamed, &detail);
        if (finding->other_step)
            quote_operation(plan, explanation->other, &detail);
    }
    if (finding->race) {
        text_format(&symptom, "; %s in ", finding->call);
        name_operation(plan, explanation->edge, &symptom);
        text_add(&symptom, " should have ordered it");
        quote_operation(plan, explanation->edge, &detail);
    }
    show_window(plan->program, explanation, &detail);
    if (run->serial)
        text_add(&detail, "It happens even with a wait after every step, so it is not a race.\n");
    keep(finding, &symptom, &detail);
}

static void tell_failure(const Finding *finding, const char *call, Text *symptom) {
    if (finding->kind == FINDING_HANG)
        text_format(symptom, "%s did not return", call);
    else if (finding->kind == FINDING_ERROR)
        text_format(symptom, "%s gave %s", call, finding->cause);
    else
        text_format(symptom, "the process ended with %s at %s", finding->cause, call);
}

void describe_startup(Finding *finding, const StartupTrial *trial) {
    Text symptom = {0};
    Text detail = {0};
    tell_failure(finding, finding->call, &symptom);
    text_add(&symptom, ", in the start-up trial of ");
    startup_print_part(trial, &symptom);
    keep(finding, &symptom, &detail);
}

void describe_place(Finding *finding, const Plan *plan, Place place, const char *call) {
    Text symptom = {0};
    Text detail = {0};
    tell_failure(finding, call, &symptom);
    text_add(&symptom, place.phase == PHASE_DRAIN ? ", waiting for " : ", in ");
    if (place.operation != NO_STEP || place.phase == PHASE_SETUP)
        name_operation(plan, place.operation, &symptom);
    else
        text_add(&symptom, place.phase == PHASE_DRAIN     ? "the steps to finish"
                           : place.phase == PHASE_COMPARE ? "reading the results"
                                                          : "the tear-down");
    quote_operation(plan, place.operation, &detail);
    if (!finding->serial)
        text_add(&detail, "Earlier steps were still under way, so one of those may be at fault.\n");
    keep(finding, &symptom, &detail);
}

static const char *const units[RESOURCE_COUNT] = {"descriptors", "OpenCL references",
                                                  "bytes of heap", "bytes of mappings",
                                                  "bytes of device memory"};

void describe_leak(Finding *finding, const Plan *plan, uint32_t operation, const Leak *leak) {
    Text symptom = {0};
    Text detail = {0};
    text_format(&symptom, "each run leaks %.1f %s, starting with ", leak->growth.rate,
                units[leak->growth.resource]);
    if (operation == NO_STEP)
        text_format(&symptom, "making and destroying %s",
                    leak->view ? leak->view->name : plan->program->objects[leak->object].name);
    else
        name_operation(plan, operation, &symptom);
    quote_operation(plan, operation, &detail);
    text_format(&detail,
                "It grew steadily over %u runs, each of which destroys all that it makes.\n",
                leak->growth.rounds);
    keep(finding, &symptom, &detail);
}

void describe_slow_leak(Finding *finding, Workload workload, Growth growth) {
    Text symptom = {0};
    Text detail = {0};
    text_format(&symptom,
                "the process gains %.*g %s in each cycle of a soak, mostly in its %s programs",
                growth.rate < 100 ? 2 : 15, growth.rate < 100 ? growth.rate : round(growth.rate),
                units[growth.resource], workload_names[workload]);
    text_format(&detail,
                "It grew steadily over %u cycles that repeated earlier work. This is that "
                "profile's last program.\n`fencepost replay` shows the leak if each of its runs "
                "has it. Otherwise soak that profile alone.\n",
                growth.rounds);
    keep(finding, &symptom, &detail);
}

void describe_soak_place(Finding *finding) {
    const SoakPlace *place = &finding->soak;
    Text line = {0};
    if (finding->kind == FINDING_MISMATCH && !finding->serial &&
        place->workload < WORKLOAD_GENERATED)
        describe_add_line(finding, "Each round carries a wrong byte along, so it may have gone "
                                   "wrong in any round of this run.");
    text_format(&line,
                "It came in run %llu of a soak with seed %llu, in the profile %s, after %.0f s in "
                "one process.",
                (unsigned long long)place->run, (unsigned long long)place->seed,
                workload_names[place->workload], place->process_seconds);
    if (place->age)
        text_format(&line, " Its objects had lasted through %llu run%s.",
                    (unsigned long long)place->age, plural(place->age));
    describe_add_line(finding, line.bytes);
    text_free(&line);
}

void describe_add_line(Finding *finding, const char *words) {
    size_t used = strlen(finding->detail);
    if (!*words || used + 2 >= sizeof finding->detail)
        return;
    string_copy_plain(finding->detail + used, sizeof finding->detail - used - 1, words);
    memcpy(finding->detail + strlen(finding->detail), "\n", 2);
}

void describe_blame_wait(Finding *finding, const Program *program) {
    Text symptom = {0};
    Text step = {0};
    text_append(&symptom, finding->symptom, strcspn(finding->symptom, ";"));
    text_format(&symptom, "; %s in step %u should have ordered it", finding->call,
                finding->wait_step);
    string_copy_plain(finding->symptom, sizeof finding->symptom, symptom.bytes);
    text_format(&step, "step %u: ", finding->wait_step);
    print_step(program, &program->steps[finding->wait_step - 1], &step);
    describe_add_line(finding, step.bytes);
    text_free(&symptom);
    text_free(&step);
}
