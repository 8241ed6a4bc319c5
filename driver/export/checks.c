/* Writes down a run's data, and the model that says what must come of it. They are those of
 * oracle/model/, through the helpers of runtime/model.inc and
 * slack.inc.
 */
#include "driver/export/recorder.h"

#include "driver/exec/lane.h"
#include "oracle/model/tolerance.h"
#include "program/print.h"
#include "program/setup.h"
#include "program/shader_inputs.h"

#include <stdlib.h>

void checks_describe_operation(const Plan *plan, uint32_t time, Text *text) {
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

static void name_block(Dispatch *dispatch, const void *bytes, size_t size, const char *owner,
                       const char *noun) {
    char *name = string_format("%s_%s", owner, noun);
    script_block(dispatch, bytes, size, name);
    free(name);
}

/* What a clear repeats is the same in every run, since its call has the value in it. */
static void stage(const Lane *lane, const Operation *fill) {
    const Step *step = &fill->step;
    const uint8_t *bytes = lane_staged(lane, fill);
    size_t size = plan_staged_size(lane->plan, step);
    Text text = {0};
    if (short_fill_data(lane, fill))
        return;
    if (step->literal_size || action_has(step->action, TRAIT_UNIFORM)) {
        size_t unit = step->literal_size ? MIN(step->literal_size, size) : size;
        for (size_t i = 0; i < unit; i++)
            text_format(&text, "\\x%02x", bytes[i]);
        script_line(lane->dispatch, "repeat_bytes($p, $w, \"$s\", $w); /* step $n */", bytes, size,
                    text.bytes, unit, fill->index + 1);
    } else {
        text_format(&text, "%#llx", (unsigned long long)fill->round << 32 | step->amount);
        script_line(lane->dispatch, "make_pattern($p, $w, PATTERN_FILL, $s); /* step $n */", bytes,
                    size, text.bytes, fill->index + 1);
    }
    text_free(&text);
}

static const Contents *model_of(const Lane *lane) {
    return &((const LaneState *)lane)->contents;
}

static Word spell_rows(const Lane *lane, const uint8_t *object, Rows rows) {
    if (rows.gap)
        return script_wide(lane->dispatch, "layers($p, $w, $w, $w, $w, $w, $w)", object, rows.start,
                           rows.size, rows.count, rows.pitch, rows.height, rows.gap);
    if (rows.count == 1 || rows.size == rows.pitch)
        return script_wide(lane->dispatch, "range($p, $w, $w)", object, rows.start,
                           rows.size * rows.count);
    return script_wide(lane->dispatch, "rectangle($p, $w, $w, $w, $w)", object, rows.start,
                       rows.size, rows.count, rows.pitch);
}

/* Some of an object's expected bytes, and their slack if the program has any. */
typedef struct {
    Word bytes, slack;
} Part;

static Part part_at(const Lane *lane, uint32_t object, Rows rows) {
    const Contents *model = model_of(lane);
    return (Part){spell_rows(lane, model->objects[object], rows),
                  model->slacks ? spell_rows(lane, model->slacks[object], rows) : 0};
}

static Part part_of(const Lane *lane, Region region) {
    return part_at(lane, region.object, region_rows(lane->program, region));
}

static Part all_of(const Lane *lane, uint32_t object) {
    return part_at(lane, object,
                   (Rows){.size = object_size(&lane->program->objects[object]), .count = 1});
}

static const char *channel_of(Format format, bool converts) {
    const FormatInfo *info = &formats[format];
    if (!converts || !format_has_fragile_values(format))
        return "RAW";
    if (info->type == CHANNEL_SNORM)
        return info->channel_size == 1 ? "SNORM8" : "SNORM16";
    return info->type == CHANNEL_HALF ? "FLOAT16" : "FLOAT32";
}

static void allow_conversion(const Lane *lane, Part part, Format format, bool converts) {
    if (converts && format_has_fragile_values(format))
        script_line(lane->dispatch, "allow_conversion($w, $w, $s);", part.bytes, part.slack,
                    channel_of(format, true));
}

static void begin_slack(const Lane *lane, uint32_t index) {
    const Object *object = &lane->program->objects[index];
    name_block(lane->dispatch, model_of(lane)->slacks[index], object_size(object), object->name,
               "slack");
    Part all = all_of(lane, index);
    recorder_of_lane(lane)->role = ROLE_MODEL;
    if (object_has_setup(lane->program, object, SETUP_UNWRITTEN)) {
        script_line(lane->dispatch, "allow_anything($w);", all.slack);
    } else {
        script_line(lane->dispatch, "allow_nothing($w);", all.slack);
        allow_conversion(lane, all, object->format,
                         transfer_converts(object_origin(object), object));
    }
    recorder_of_lane(lane)->role = ROLE_DATA;
}

void checks_begin(const Lane *lane) {
    const LaneState *lane_state = (const LaneState *)lane;
    const Program *program = lane->program;
    Dispatch *dispatch = lane->dispatch;
    Recorder *recorder = recorder_of_lane(lane);
    bool is_full = recorder->options->form == FORM_FULL;
    size_t largest = 0;
    recorder->role = ROLE_DATA;
    for (uint32_t i = 0; i < program->object_count; i++) {
        size_t size = object_size(&program->objects[i]);
        name_block(dispatch, lane_state->contents.objects[i], size, program->objects[i].name,
                   is_full ? "expected" : "data");
        symbols_find(&recorder->symbols, recorder->made)->object = i + 1;
        if (!short_initial_data(lane, i))
            script_line(dispatch, "make_pattern($p, $w, PATTERN_INITIAL, $n);",
                        lane_state->contents.objects[i], size, i);
        if (lane_state->contents.slacks)
            begin_slack(lane, i);
        largest = MAX(largest, size);
    }
    script_block(dispatch, lane_state->contents.scratch, largest, is_full ? "read_back" : "got");
    for (unsigned i = 0; i < program->timeline_count; i++) {
        size_t size = lane->plan->log_sizes[i];
        if (!size)
            continue;
        name_block(dispatch, lane_state->logs[i], size, timeline_name(program, (uint8_t)i).text,
                   "logged");
        symbols_find(&recorder->symbols, recorder->made)->is_log = true;
        if (recorder_cuts(recorder, CUT_RANDOM_DATA | CUT_SALT))
            short_poison(lane, lane_state->logs[i], size);
        else
            script_line(dispatch, "make_pattern($p, $w, PATTERN_POISON, $n);", lane_state->logs[i],
                        size, i);
    }
    script_block(dispatch, lane->staging, lane->plan->staging_size, "fill_data");
    for (size_t i = 0; i < lane->plan->count; i++)
        if (actions[lane->plan->operations[i].step.action].verb == VERB_FILL)
            stage(lane, &lane->plan->operations[i]);
    recorder->role = ROLE_CALL;
}

static void expect_kernel(const Lane *lane, const Step *step, Word target) {
    char *constant = string_format("%#x", step->amount);
    if (step->number == NUMBER_FLOAT)
        script_line(lane->dispatch, "expect_float_sum($w, $s);", target, constant);
    else
        script_line(lane->dispatch, "expect_kernel($w, '$s', $s, $n);", target,
                    step->kernel == KERNEL_XOR ? "^" : "+", constant,
                    step_operand_size(lane->program, step));
    free(constant);
}

/* What follows from the values that a step writes, once they are in the model. */
static void allow_result(const Lane *lane, const Step *step, Part target) {
    Format format = step_format(lane->program, step);
    bool launch = actions[step->action].verb == VERB_LAUNCH;
    Rounding rounding = step->excess ? tolerance_rounding(step, format) : ROUND_DOWN;
    if (launch)
        script_line(lane->dispatch, "allow_mixing($w, $n);", target.slack,
                    step_operand_size(lane->program, step));
    if (rounding != ROUND_DOWN)
        script_line(lane->dispatch, "allow_rounding($w, $w, $n, $n, $n);", target.bytes,
                    target.slack, formats[format].channel_size, format_greatest(format),
                    rounding == ROUND_UP);
    if (launch || step->excess)
        allow_conversion(lane, target, format, action_has(step->action, TRAIT_CONVERTS));
}

static void expect_sample(const Lane *lane, const Step *step, Word target, Word source) {
    Sampling sampling = sampling_of(lane->program, step);
    script_line(lane->dispatch,
                "expect_sample($w, (Grid){$n, $n, $n}, $w, (Grid){$n, $n, $n}, $n);", target,
                step->target.width, step->target.height, sampling.target_texel, source,
                step->source.width, step->source.height, sampling.source_texel, sampling.skipped);
}

static void expect_write(const Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    Dispatch *dispatch = lane->dispatch;
    Part target = part_of(lane, step->target);
    if (action_samples(step->action)) {
        Part source = part_of(lane, step->source);
        expect_sample(lane, step, target.bytes, source.bytes);
        if (target.slack)
            expect_sample(lane, step, target.slack, source.slack);
    } else if (short_expect_write(lane, operation)) {
        /* It has no slack. */
    } else if (!step_has_source(step)) {
        script_line(dispatch, "expect_fill($w, $p, $w);", target.bytes,
                    lane_staged(lane, operation), plan_staged_size(lane->plan, step));
        if (target.slack)
            script_line(dispatch, "allow_nothing($w);", target.slack);
    } else if (!region_equal(step->source, step->target)) {
        Part source = part_of(lane, step->source);
        script_line(dispatch, "expect_copy($w, $w);", target.bytes, source.bytes);
        if (target.slack)
            script_line(dispatch, "expect_copy($w, $w);", target.slack, source.slack);
    }
    allow_conversion(lane, target, step_format(lane->program, step),
                     action_has(step->action, TRAIT_CONVERTS));
    if (actions[step->action].verb == VERB_LAUNCH && !short_expect_kernel(lane, step))
        expect_kernel(lane, step, target.bytes);
    if (target.slack)
        allow_result(lane, step, target);
    Region layer = region_all(lane->program, step->target);
    if (action_has(step->action, TRAIT_RENDERS) && !region_equal(layer, step->target))
        allow_conversion(lane, part_of(lane, layer), step_format(lane->program, step), true);
}

static void compare(const Lane *lane, const char *title, const char *name, Part expected,
                    const char *read_as, const uint8_t *actual) {
    Text quoted = {0};
    const Recorder *recorder = recorder_of_lane(lane);
    if (recorder->options->form == FORM_PROBE)
        text_format(&quoted, "\"#%zu %s\"", recorder->checks, name);
    else if (recorder->options->form == FORM_SHORT)
        spell_string(name, strlen(name), &quoted);
    else
        spell_string(title, strlen(title), &quoted);
    if (expected.slack)
        script_line(lane->dispatch, "compare_with_slack($s, $w, $w, $s, $p);", quoted.bytes,
                    expected.bytes, expected.slack, read_as, actual);
    else
        script_line(lane->dispatch, "compare($s, $w, $p);", quoted.bytes, expected.bytes, actual);
    text_free(&quoted);
}

bool export_lacks_second_read(const Program *program, const Object *object) {
    return program->profile == PROFILE_ES && program_used_apis(program) >> API_GL & 1U &&
           object->kind == KIND_BUFFER && object_has(object, BRIDGE_OPAQUE_FD);
}

/* Where misreads are excused, the executor goes by the second way of reading if the first gives
 * wrong bytes. A file has no such branch, and always goes by the second. */
static int read_path(const Program *program, Api api, const Object *object) {
    return program->excuses_misreads &&
           !(api == API_GL && export_lacks_second_read(program, object));
}

static void check_log(const Lane *lane, const Operation *check, const char *title) {
    const Step *step = &check->step;
    const Backend *backend = backends[actions[step->action].api];
    uint8_t *logged = ((const LaneState *)lane)->logs[step->timeline] + check->offset;
    bool converts = action_has(step->action, TRAIT_CONVERTS);
    recorder_of_lane(lane)->role = ROLE_CHECK;
    recorder_of_lane(lane)->last_log_check = ++recorder_of_lane(lane)->checks;
    if (lane->program->excuses_misreads && backend->read_call)
        backend->read_log((Lane *)lane, step->timeline, check->offset,
                          region_size(lane->program, step->source), 1, logged);
    if (!short_compare(lane, step->source.object, &step->source, converts, logged))
        compare(lane, title, lane_object(lane, step->source)->name, part_of(lane, step->source),
                channel_of(step_format(lane->program, step), converts), logged);
}

void checks_operation(const Lane *lane, uint32_t time) {
    Recorder *recorder = recorder_of_lane(lane);
    const Operation *operation = &lane->plan->operations[time];
    Text title = {0};
    recorder->followed = time + 1;
    if (!action_is_access(operation->step.action))
        return;
    checks_describe_operation(lane->plan, time, &title);
    if (actions[operation->step.action].verb == VERB_CHECK) {
        check_log(lane, operation, title.bytes);
    } else {
        recorder->role = ROLE_MODEL;
        if (recorder->options->form == FORM_FULL)
            script_line(lane->dispatch, "/* $s */", title.bytes);
        expect_write(lane, operation);
    }
    recorder->role = ROLE_CALL;
    text_free(&title);
}

void checks_object(Lane *lane, Api api, uint32_t index) {
    Recorder *recorder = recorder_of_lane(lane);
    const Contents *contents = model_of(lane);
    const Object *object = &lane->program->objects[index];
    bool converts = transfer_converts(api, object);
    char *title = string_format("all of %s, as %s reads it", object->name, apis[api].title);
    recorder->role = ROLE_CHECK;
    recorder->checks++;
    if (recorder->options->form == FORM_FULL)
        script_line(lane->dispatch, "make_opposite($p, $p, $w);", contents->scratch,
                    contents->objects[index], object_size(object));
    else
        short_prepare_read(lane, object);
    backends[api]->read(lane, index, read_path(lane->program, api, object), contents->scratch);
    if (!short_compare(lane, index, NULL, converts, contents->scratch))
        compare(lane, title, object->name, all_of(lane, index),
                channel_of(object->format, converts), contents->scratch);
    recorder->role = ROLE_CALL;
    free(title);
}
