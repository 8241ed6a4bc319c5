/* Writes down a run's data, and the model that says what must come of it. They are those of
 * oracle/pattern.c and oracle/contents.c, through the helpers of support/model.inc. */
#include "driver/export/scribe.h"

#include "driver/lane.h"
#include "program/print.h"

#include <stdlib.h>

void describe_operation(const Plan *plan, uint32_t time, Text *text) {
    const Operation *operation = &plan->operations[time];
    Text step = {0};
    print_step(plan->program, &operation->step, &step);
    text_format(text, "%s %u", operation->witness ? "witness of step" : "step",
                operation->index + 1);
    if (operation->round)
        text_format(text, ", round %u", operation->round + 1);
    text_add(text, ":");
    for (char *rest = step.bytes, *word; (word = strtok_r(rest, " ", &rest));) {
        text_add(text, " ");
        export_add_comment(text, word);
    }
    text_free(&step);
}

static void name_block(Door *door, const void *bytes, size_t size, const char *owner,
                       const char *noun) {
    char *name = string_format("%s_%s", owner, noun);
    script_block(door, bytes, size, name);
    free(name);
}

/* What a clear repeats is the same in every run, since its call has the value in it. */
static void stage(const Lane *lane, const Operation *fill) {
    const Step *step = &fill->step;
    const uint8_t *bytes = lane_staged(lane, fill);
    size_t size = plan_staged_size(lane->plan, step);
    Text text = {0};
    if (step->literal_size || action_has(step->action, TRAIT_UNIFORM)) {
        size_t unit = step->literal_size ? MIN(step->literal_size, size) : size;
        for (size_t i = 0; i < unit; i++)
            text_format(&text, "\\x%02x", bytes[i]);
        script_line(lane->door, "repeat_bytes($p, $w, \"$s\", $w); /* step $n */", bytes, size,
                    text.bytes, unit, fill->index + 1);
    } else {
        text_format(&text, "%#llx", (unsigned long long)fill->round << 32 | step->amount);
        script_line(lane->door, "make_pattern($p, $w, PATTERN_FILL, $s); /* step $n */", bytes,
                    size, text.bytes, fill->index + 1);
    }
    text_free(&text);
}

void expect_begin(const Lane *lane) {
    const Runner *runner = (const Runner *)lane;
    const Program *program = lane->program;
    Door *door = lane->door;
    size_t largest = 0;
    for (uint32_t i = 0; i < program->object_count; i++) {
        size_t size = object_size(&program->objects[i]);
        name_block(door, runner->contents.objects[i], size, program->objects[i].name, "expected");
        script_line(door, "make_pattern($p, $w, PATTERN_INITIAL, $n);", runner->contents.objects[i],
                    size, i);
        largest = MAX(largest, size);
    }
    script_block(door, runner->contents.scratch, largest, "read_back");
    for (unsigned i = 0; i < program->timeline_count; i++) {
        size_t size = lane->plan->log_sizes[i];
        if (!size)
            continue;
        name_block(door, runner->logs[i], size, timeline_name(program, (uint8_t)i).text, "logged");
        script_line(door, "make_pattern($p, $w, PATTERN_POISON, $n);", runner->logs[i], size, i);
    }
    script_block(door, lane->staging, lane->plan->staging_size, "fill_data");
    for (size_t i = 0; i < lane->plan->count; i++)
        if (actions[lane->plan->operations[i].step.action].verb == VERB_FILL)
            stage(lane, &lane->plan->operations[i]);
}

static Word rows_of(const Lane *lane, Region region) {
    const uint8_t *model = ((const Runner *)lane)->contents.objects[region.object];
    Rows rows = region_rows(lane->program, region);
    if (rows.count == 1 || rows.size == rows.pitch)
        return script_wide(lane->door, "range($p, $w, $w)", model, rows.start,
                           rows.size * rows.count);
    return script_wide(lane->door, "rectangle($p, $w, $w, $w, $w)", model, rows.start, rows.size,
                       rows.count, rows.pitch);
}

static void expect_kernel(const Lane *lane, const Step *step, Word target) {
    char *constant = string_format("%#x", step->amount);
    if (step->number == NUMBER_FLOAT)
        script_line(lane->door, "expect_float_sum($w, $s);", target, constant);
    else
        script_line(lane->door, "expect_kernel($w, '$s', $s, $n);", target,
                    step->kernel == KERNEL_XOR ? "^" : "+", constant,
                    step_operand_size(lane->program, step));
    free(constant);
}

void expect_operation(const Lane *lane, uint32_t time) {
    const Runner *runner = (const Runner *)lane;
    const Operation *operation = &lane->plan->operations[time];
    const Step *step = &operation->step;
    Verb verb = actions[step->action].verb;
    Door *door = lane->door;
    Text title = {0};
    if (!action_is_access(step->action))
        return;
    describe_operation(lane->plan, time, &title);
    Word subject = rows_of(lane, step_subject(step));
    if (verb == VERB_CHECK) {
        Text quoted = {0};
        spell_string(title.bytes, title.size, &quoted);
        script_line(door, "compare($s, $w, $p);", quoted.bytes, subject,
                    runner->logs[step->timeline] + operation->offset);
        text_free(&quoted);
    } else if (step_has_source(step)) {
        script_line(door, "/* $s */", title.bytes);
        if (!region_equal(step->source, step->target))
            script_line(door, "expect_copy($w, $w);", subject, rows_of(lane, step->source));
    } else {
        script_line(door, "/* $s */", title.bytes);
        script_line(door, "expect_fill($w, $p, $w);", subject, lane_staged(lane, operation),
                    plan_staged_size(lane->plan, step));
    }
    if (verb == VERB_LAUNCH)
        expect_kernel(lane, step, subject);
    text_free(&title);
}

void expect_object(Lane *lane, Api api, uint32_t index) {
    const Contents *contents = &((const Runner *)lane)->contents;
    const Object *object = &lane->program->objects[index];
    char *title = string_format("all of %s, as %s reads it", object->name, apis[api].title);
    Text quoted = {0};
    spell_string(title, strlen(title), &quoted);
    script_line(lane->door, "make_opposite($p, $p, $w);", contents->scratch,
                contents->objects[index], object_size(object));
    backends[api]->read(lane, index, 0, contents->scratch);
    script_line(lane->door, "compare($s, range($p, 0, $w), $p);", quoted.bytes,
                contents->objects[index], object_size(object), contents->scratch);
    text_free(&quoted);
    free(title);
}
