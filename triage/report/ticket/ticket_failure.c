#include "triage/report/ticket/ticket_failure.h"

#include "finding/wording.h"
#include "program/print.h"
#include "program/surface.h"
#include "triage/report/ticket/markdown.h"
#include "triage/report/ticket/ticket.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With more, only the start and what leads up to the failure are shown. */
enum { FIRST_CALLS = 20, LAST_CALLS = 40 };

#define MUST_GIVE " must give "

static const Step *step_numbered(const SavedFinding *saved, uint32_t number) {
    return saved->is_legal && number && number <= saved->program.step_count
               ? &saved->program.steps[number - 1]
               : NULL;
}

static Breach breach_of(const SavedFinding *saved) {
    const Step *step = step_numbered(saved, saved->finding->step);
    return step ? step_breach(&saved->program, step) : BREACH_NONE;
}

/* For a program that has not been traced: each step's main call, and the step as it is written. */
static json_t *list_steps(const Program *program) {
    json_t *calls = json_array();
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        char place[32];
        Text call = {0};
        snprintf(place, sizeof place, "step %zu", i + 1);
        if (!action_has(step->action, TRAIT_NO_CALL))
            text_format(&call, "%s: ", step_main_call(program, step));
        print_step(program, step, &call);
        json_array_append_new(calls, json_pack("{ss ss}", "place", place, "call", call.bytes));
        text_free(&call);
    }
    return calls;
}

static uint32_t step_of(const json_t *item) {
    const char *place = field_text(item, "place");
    return (uint32_t)strtoul(place + strcspn(place, "0123456789"), NULL, 10);
}

static bool fills_with_floats(const Program *program, const Step *step) {
    if (actions[step->action].verb != VERB_FILL ||
        strcmp(step_main_call(program, step), "clEnqueueFillImage") != 0)
        return false;
    ChannelType type = formats[step_format(program, step)].type;
    return type != CHANNEL_UINT && type != CHANNEL_SINT;
}

/* What a step does that no call shows, or nothing. */
static void print_remark(const Program *program, const Step *step, Text *words) {
    Region region = step_subject(step);
    if (actions[step->action].verb == VERB_STALL)
        text_format(words, "/* holds back the commands that follow, for about %g ms */",
                    step->amount / 1e3);
    else if (actions[step->action].verb == VERB_LAUNCH)
        text_format(words, "/* the %s writes source %c %u */",
                    actions[step->action].api == API_GL ? "shader" : "kernel",
                    step->kernel == KERNEL_XOR ? '^' : '+', step->amount);
    else if (fills_with_floats(program, step))
        text_add(words, "/* the colour is four floats, shown as their bits */");
    else if (action_is_access(step->action) && action_has(step->action, TRAIT_NO_CALL))
        text_format(words, "/* the host %s %zu bytes of %s through its mapping */",
                    action_writes(step->action) ? "writes" : "reads", region_size(program, region),
                    program->objects[region.object].name);
}

/* Adds the remarks on the steps up to this one. */
static void add_remarks(const SavedFinding *saved, uint32_t *done, uint32_t until, json_t *calls) {
    for (const Step *step; *done < until && (step = step_numbered(saved, *done + 1));) {
        char place[32];
        Text words = {0};
        snprintf(place, sizeof place, "step %u", ++*done);
        print_remark(&saved->program, step, &words);
        if (words.size)
            json_array_append_new(calls, json_pack("{ss ss}", "place", place, "call", words.bytes));
        text_free(&words);
    }
}

static json_t *list_traced(const SavedFinding *saved, const json_t *traced) {
    json_t *calls = json_array();
    uint32_t done = 0;
    FOR_EACH_ITEM (item, traced) {
        bool is_later = !step_of(item) && strcmp(field_text(item, "place"), "set-up") != 0;
        add_remarks(saved, &done, is_later ? UINT32_MAX : step_of(item), calls);
        json_array_append(calls, item);
    }
    if (saved->finding->kind == FINDING_MISMATCH)
        add_remarks(saved, &done, UINT32_MAX, calls);
    return calls;
}

/* A breach makes its call twice, and only a repeated call is invalid the second time. */
static size_t find_culprit(const SavedFinding *saved, const json_t *calls) {
    const Finding *finding = saved->finding;
    uint32_t step = finding->race ? finding->wait_step : finding->step;
    bool wants_first = finding->kind == FINDING_MISMATCH || finding->kind == FINDING_LEAK ||
                       (breach_of(saved) && breach_of(saved) != BREACH_TWICE);
    size_t inside = SIZE_MAX;
    size_t outside = SIZE_MAX;
    for (size_t i = 0; i < json_array_size(calls) && *finding->call; i++) {
        const json_t *item = json_array_get(calls, i);
        if (!string_starts_with(field_text(item, "call"), finding->call))
            continue;
        if (!step_of(item))
            outside = i;
        else if (step_of(item) == step && (inside == SIZE_MAX || !wants_first))
            inside = i;
    }
    return inside == SIZE_MAX ? outside : inside;
}

static const char *mark_of(const Finding *finding) {
    static const char *const marks[SEVERITY_COUNT] = {"wrong data", "crashes", "never returns",
                                                      "fails",      "leaks",   "must fail"};
    return finding->race ? "does not wait" : marks[finding_severity(finding)];
}

static void print_calls(const SavedFinding *saved, const json_t *calls, Text *lines) {
    size_t count = json_array_size(calls);
    size_t culprit = find_culprit(saved, calls);
    size_t end = culprit == SIZE_MAX ? count : MIN(culprit + LAST_CALLS / 4, count);
    size_t skipped = 0;
    int width = 0;
    FOR_EACH_ITEM (item, calls)
        width = MAX(width, (int)MIN(strlen(field_text(item, "place")), 24));
    for (size_t i = 0; i <= count; i++) {
        const json_t *item = json_array_get(calls, i);
        if (item && count > FIRST_CALLS + LAST_CALLS && i >= FIRST_CALLS &&
            (i >= end || i + LAST_CALLS < end)) {
            skipped++;
            continue;
        }
        if (skipped)
            text_format(lines, "(%zu more call%s)\n", skipped, plural(skipped));
        skipped = 0;
        if (item)
            text_format(lines, "%s %-*s  %s%s%s\n", i == culprit ? ">" : " ", width,
                        field_text(item, "place"), field_text(item, "call"),
                        i == culprit ? "  <-- " : "", i == culprit ? mark_of(saved->finding) : "");
    }
}

void ticket_add_calls(const SavedFinding *saved, Text *text) {
    const json_t *traced = json_object_get(saved->json, "calls");
    bool is_traced = json_array_size(traced);
    if (!is_traced &&
        (!saved->is_legal || !saved->program.step_count || !saved_has_own_program(saved)))
        return;
    json_t *calls = is_traced ? list_traced(saved, traced) : list_steps(&saved->program);
    Text lines = {0};
    markdown_add_heading(text, "Calls");
    print_calls(saved, calls, &lines);
    markdown_add_block(text,
                       !is_traced ? "The main call of each step. Their arguments have not been "
                                    "recorded, and are in repro.c:"
                       : saved->finding->kind == FINDING_MISMATCH
                           ? "Every object is filled with known data, and that work is finished, "
                             "before step 1. It is read back once the last step has finished."
                           : "These are the calls that matter; repro.c has the rest.",
                       &lines);
    text_free(&lines);
    json_decref(calls);
}

/* The symptom of a mismatch or a leak, less the words that only Fencepost's manual explains. */
static void add_plain_symptom(const SavedFinding *saved, Text *text) {
    char *cause = string_format(", %s: ", saved->finding->cause);
    const Step *step = step_numbered(saved, saved->finding->step);
    bool is_read = finding_blames_witness(saved->finding) ||
                   (step && actions[step->action].verb == VERB_CHECK);
    const char *const plainer[][2] = {
        {"its write is missing", is_read ? "the read left its destination as it was"
                                         : "they are the bytes from before that step"},
        {"they belong at byte", "they came from byte"},
        {cause, ": "},
        {"the witness of", "the read-back after"},
        {"nothing in the program's history explains them", "they match no data that was written"},
        {"they lie outside what it was to write", "they lie outside the region of that step"}};
    for (const char *at = field_text(saved->json, "symptom"); *at;) {
        size_t i = 0;
        while (i < COUNT_OF(plainer) && !string_starts_with(at, plainer[i][0]))
            i++;
        if (i < COUNT_OF(plainer))
            text_add(text, plainer[i][1]);
        else
            text_append(text, at, 1);
        at += i < COUNT_OF(plainer) ? strlen(plainer[i][0]) : 1;
    }
    free(cause);
}

void ticket_print_outcome(const SavedFinding *saved, Text *text) {
    if (finding_is_missed_error(saved->finding)) {
        text_format(text, "%s gave ", saved->finding->call);
        finding_print_error(saved->finding, text);
    } else {
        add_plain_symptom(saved, text);
    }
    text_add(text, ".");
}

static void print_expectation(const SavedFinding *saved, Text *text) {
    const Finding *finding = saved->finding;
    const char *error = strstr(field_text(saved->json, "detail"), MUST_GIVE);
    if (finding_is_missed_error(finding)) {
        error = error ? error + strlen(MUST_GIVE) : "an error";
        text_format(text, "%.*s, since the call has ", (int)strcspn(error, ".\n"), error);
        finding_print_condition(finding, text);
    } else if (finding->kind == FINDING_MISMATCH) {
        text_add(text, finding->race ? "the commands take effect in the order that the waits give"
                                     : "each object holds what the calls wrote to it, and its "
                                       "other bytes are unchanged");
    } else if (finding->kind == FINDING_LEAK) {
        text_add(text, "nothing stays behind once every object has been destroyed");
    } else if (breach_of(saved)) {
        text_format(text, "an error and nothing worse: step %u first makes its call with ",
                    finding->step);
        wording_breach(breach_of(saved), finding->api, text);
    } else if (finding->kind == FINDING_ERROR) {
        text_add(text, "no error, since the call is valid");
    } else {
        text_add(text, finding->kind == FINDING_HANG ? "the call returns" : "no crash");
    }
    text_add(text, ".");
}

static void print_objects(const SavedFinding *saved, Text *words) {
    const Program *program = &saved->program;
    const Step *step = step_numbered(saved, saved->finding->step);
    for (uint32_t i = 0; saved->is_legal && i < program->object_count; i++) {
        char *pattern = string_format("* %s[ ;,]*", program->objects[i].name);
        char *symptom = string_format("%s ", field_text(saved->json, "symptom"));
        if (fnmatch(pattern, symptom, 0) == 0) {
            text_format(words, " %s is ", program->objects[i].name);
            wording_object(&program->objects[i], words);
            if (step && action_writes(step->action) && step->target.object == i)
                text_format(words, ", which step %u writes%s", saved->finding->step,
                            step->target.view ? " through a view" : "");
            else if (step && step_has_source(step) && step->source.object == i)
                text_format(words, ", which step %u reads", saved->finding->step);
            text_add(words, ".");
        }
        free(symptom);
        free(pattern);
    }
}

/* The detail has the steps that the calls already show, a window of bytes, and remarks. */
static void sort_detail(const SavedFinding *saved, Text *window, Text *remarks) {
    Text detail = {0};
    ticket_add_detail(saved, &detail);
    for (char *rest = detail.bytes, *line; (line = strsep(&rest, "\n"));) {
        if (string_starts_with(line, "actual  "))
            text_format(window, "got     %s\n", line + strlen("actual  "));
        else if (string_starts_with(line, "from byte ") || string_starts_with(line, "expected ") ||
                 string_starts_with(line, "        "))
            text_format(window, "%s\n", line);
        else if (*line && fnmatch("*step [0-9]*: *", line, 0) != 0 && !strstr(line, MUST_GIVE))
            text_format(remarks, "%s%s", remarks->size ? " " : "", line);
    }
    text_free(&detail);
}

void ticket_add_expected_and_got(const SavedFinding *saved, Text *text) {
    Text words = {0};
    Text window = {0};
    Text remarks = {0};
    markdown_add_heading(text, "Expected and got");
    print_expectation(saved, &words);
    markdown_add_item(text, "\n**Expected:** ", &words);
    ticket_print_outcome(saved, &words);
    print_objects(saved, &words);
    markdown_add_item(text, "\n**Got:** ", &words);
    sort_detail(saved, &window, &remarks);
    markdown_add_block(text, "The first wrong bytes, in hexadecimal:", &window);
    markdown_add_paragraph(text, &remarks);
    text_free(&words);
    text_free(&window);
    text_free(&remarks);
}
