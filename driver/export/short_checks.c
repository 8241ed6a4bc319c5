/* The short form's data and comparisons: loops and memcpy where those say it, and a literal where
 * an experiment has found the bytes that matter. */
#include "driver/export/recorder.h"

#include "driver/exec/lane.h"
#include "oracle/model/tolerance.h"

#include <stdlib.h>

enum { BYTE_VALUES = 256 };

/* Plain data counts up from these, so that its first byte says where it came from. */
static unsigned first_of_object(uint32_t object) {
    return 0x10 + object % 4 * 0x20;
}

static unsigned first_of_fill(const Operation *fill) {
    return 0x90 + fill->index % 6 * 0x10 + fill->round;
}

uint8_t *short_plan_plain_fills(Plan *plan) {
    size_t size = plan->staging_size + BYTE_VALUES;
    uint8_t *counting = memory_uninitialized(size);
    for (size_t i = 0; i < size; i++)
        counting[i] = (uint8_t)i;
    for (Operation *fill = plan->operations; fill < plan->operations + plan->count; fill++) {
        if (actions[fill->step.action].verb != VERB_FILL || fill->step.literal_size)
            continue;
        if (action_has(fill->step.action, TRAIT_UNIFORM)) {
            fill->step.literal[0] = (uint8_t)(1 + fill->index % 15);
            fill->step.literal_size = 1;
        } else {
            fill->supplied = counting + first_of_fill(fill) % BYTE_VALUES;
        }
    }
    return counting;
}

static const Contents *model_of(const Lane *lane) {
    return &((const LaneState *)lane)->contents;
}

static void count_up(const Lane *lane, const uint8_t *bytes, size_t size, unsigned first) {
    char *number = string_format("%#x", first);
    script_line(lane->dispatch, "for (size_t i = 0; i < $w; i++)\n        ($p)[i] = $s + i;", size,
                bytes, number);
    free(number);
}

void short_poison(const Lane *lane, const uint8_t *bytes, size_t size) {
    script_line(lane->dispatch, "memset($p, 0xee, $w);", bytes, size);
}

/* Then no byte of an object has the value that it had in the run before, but by chance. */
static bool is_all_new_in_each_run(const Recorder *recorder) {
    const Program *program = recorder->plan->program;
    bool is_new = recorder_cuts(recorder, CUT_SALT) && !recorder_cuts(recorder, CUT_RANDOM_DATA);
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++)
        is_new &= actions[step->action].verb != VERB_FILL ||
                  (!step->literal_size && !action_has(step->action, TRAIT_UNIFORM));
    return is_new;
}

void short_prepare_read(const Lane *lane, const Object *object) {
    const Recorder *recorder = recorder_of_lane(lane);
    if (lane->program->check == CHECK_SYNC || !is_all_new_in_each_run(recorder)) {
        short_poison(lane, model_of(lane)->scratch, object_size(object));
        return;
    }
    char *name = string_format("%s_got", object->name);
    script_block(lane->dispatch, model_of(lane)->scratch, object_size(object), name);
    free(name);
}

static bool randomize(const Lane *lane, const uint8_t *bytes, size_t size) {
    if (recorder_cuts(recorder_of_lane(lane), CUT_SALT))
        script_line(lane->dispatch, "for (size_t i = 0; i < $w; i++)\n        ($p)[i]" RANDOM_BYTE,
                    size, bytes);
    return recorder_cuts(recorder_of_lane(lane), CUT_SALT);
}

bool short_initial_data(const Lane *lane, uint32_t object) {
    if (!recorder_cuts(recorder_of_lane(lane), CUT_RANDOM_DATA))
        return randomize(lane, model_of(lane)->objects[object],
                         object_size(&lane->program->objects[object]));
    count_up(lane, model_of(lane)->objects[object], object_size(&lane->program->objects[object]),
             first_of_object(object));
    return true;
}

static void add_bytes(const char *format, const char *separator, const uint8_t *bytes, size_t size,
                      Text *text) {
    for (size_t i = 0; i < size; i++)
        text_format(text, "%s%s%02x", i ? separator : "", format, bytes[i]);
}

bool short_fill_data(const Lane *lane, const Operation *fill) {
    const Step *step = &fill->step;
    const uint8_t *bytes = lane_staged(lane, fill);
    size_t size = plan_staged_size(lane->plan, step);
    bool is_one_byte = step->literal_size == 1 || size == 1;
    Text text = {0};
    if (recorder_of_lane(lane)->options->form == FORM_FULL)
        return false;
    if (fill->supplied) {
        count_up(lane, bytes, size, first_of_fill(fill));
        return true;
    }
    if (!action_has(step->action, TRAIT_UNIFORM) && step->literal_size != 1 &&
        step->literal_size < size)
        return !step->literal_size && randomize(lane, bytes, size);
    add_bytes("0x", ", ", bytes, is_one_byte ? 1 : size, &text);
    script_line(lane->dispatch,
                is_one_byte ? "memset($p, $s, $w);" : "memcpy($p, (uint8_t[]){$s}, $w);", bytes,
                text.bytes, size);
    text_free(&text);
    return true;
}

static bool is_one_piece(Rows rows) {
    return rows.count == 1 || (rows.size == rows.pitch && !rows.gap);
}

/* One side of a copy or a comparison. */
typedef struct {
    const uint8_t *object;
    Rows rows;
} Side;

static Side packed(const uint8_t *bytes, Rows like) {
    return (Side){bytes, {.size = like.size * like.count, .count = 1}};
}

/* Writes "START(a, b, size);", in a loop over the rows if there are any. */
static bool call_on_rows(const Lane *lane, const char *start, Side a, Side b) {
    Rows shape = is_one_piece(a.rows) ? b.rows : a.rows;
    const uint8_t *first = a.object + a.rows.start;
    const uint8_t *second = b.object + b.rows.start;
    if (is_one_piece(shape)) {
        script_line(lane->dispatch, "$s$p, $p, $w);", start, first, second,
                    shape.size * shape.count);
        return true;
    }
    if (a.rows.gap || b.rows.gap || (!is_one_piece(b.rows) && b.rows.size != shape.size))
        return false;
    script_line(lane->dispatch,
                "for (size_t y = 0; y < $w; y++)\n        $s$p + $w * y, $p + $w * y, $w);",
                shape.count, start, first, is_one_piece(a.rows) ? shape.size : a.rows.pitch, second,
                is_one_piece(b.rows) ? shape.size : b.rows.pitch, shape.size);
    return true;
}

static bool does_without_helpers(const Lane *lane) {
    return recorder_of_lane(lane)->options->form == FORM_SHORT && !model_of(lane)->slacks;
}

static Side side_of(const Lane *lane, Region region) {
    return (Side){model_of(lane)->objects[region.object], region_rows(lane->program, region)};
}

bool short_expect_write(const Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    if (!does_without_helpers(lane))
        return false;
    Side target = side_of(lane, step->target);
    size_t size = region_size(lane->program, step->target);
    if (step_has_source(step))
        return region_equal(step->source, step->target) ||
               call_on_rows(lane, "memcpy(", target, side_of(lane, step->source));
    const uint8_t *staged = lane_staged(lane, operation);
    size_t unit = plan_staged_size(lane->plan, step);
    if (unit == size)
        return call_on_rows(lane, "memcpy(", target, packed(staged, target.rows));
    const uint8_t *start = target.object + target.rows.start;
    if (is_one_piece(target.rows) && unit == 1)
        script_line(lane->dispatch, "memset($p, *($p), $w);", start, staged, size);
    else if (is_one_piece(target.rows))
        script_line(lane->dispatch,
                    "for (size_t i = 0; i < $w; i += $w)\n        memcpy($p + i, $p, $w);", size,
                    unit, start, staged, unit);
    else if (!target.rows.gap)
        script_line(lane->dispatch,
                    "for (size_t y = 0; y < $w; y++)\n"
                    "        for (size_t x = 0; x < $w; x += $w)\n"
                    "            memcpy($p + $w * y + x, $p, $w);",
                    target.rows.count, target.rows.size, unit, start, target.rows.pitch, staged,
                    unit);
    return is_one_piece(target.rows) || !target.rows.gap;
}

bool short_expect_kernel(const Lane *lane, const Step *step) {
    Side target = side_of(lane, step->target);
    Rows rows = target.rows;
    if (!does_without_helpers(lane) || step->number == NUMBER_FLOAT || rows.gap)
        return false;
    char *rest = string_format("'%c', %#x, %u", step->kernel == KERNEL_XOR ? '^' : '+',
                               step->amount, (unsigned)step_operand_size(lane->program, step));
    if (is_one_piece(rows))
        script_line(lane->dispatch, "apply_kernel($p, $w, $s);", target.object + rows.start,
                    rows.size * rows.count, rest);
    else
        script_line(lane->dispatch,
                    "for (size_t y = 0; y < $w; y++)\n        apply_kernel($p + $w * y, $w, $s);",
                    rows.count, target.object + rows.start, rows.pitch, rows.size, rest);
    free(rest);
    return true;
}

typedef struct {
    size_t object, start, end;
} Span;

/* The model at the focus, had the span `inverted` begun with the opposite bytes. */
static void run_model(const Recorder *recorder, Span inverted, Contents *contents) {
    const Program *program = recorder->plan->program;
    contents_init(contents, program, program->salt);
    for (uint32_t i = 0; i < program->object_count; i++) {
        const Object *object = &program->objects[i];
        uint8_t *bytes = contents->objects[i];
        size_t size = object_size(object);
        for (size_t j = 0; recorder_cuts(recorder, CUT_RANDOM_DATA) && j < size; j++)
            bytes[j] = (uint8_t)(first_of_object(i) + j);
        for (size_t j = inverted.start; i == inverted.object && j < MIN(size, inverted.end); j++)
            bytes[j] = (uint8_t)~bytes[j];
        if (contents->slacks)
            contents_reset_slack(contents, i);
    }
    for (uint32_t time = 0; time < recorder->sighting.operations; time++)
        contents_apply(contents, &recorder->plan->operations[time], NULL);
}

/* The bytes from the focus on that can have only one value. */
typedef struct {
    uint8_t bytes[LITERAL_SIZE];
    size_t size;
} Literal;

static Literal find_literal(const Recorder *recorder, Span inverted) {
    Region region = recorder->sighting.region;
    size_t index = recorder->sighting.index;
    const Program *program = recorder->plan->program;
    size_t size = region_size(program, region);
    uint8_t *bytes = memory_uninitialized(size);
    uint8_t *slack = memory_zeroed(size, 1);
    Literal literal = {0};
    Contents contents;
    run_model(recorder, inverted, &contents);
    contents_pack(program, region, contents.objects[region.object], bytes);
    if (contents.slacks)
        contents_pack(program, region, contents.slacks[region.object], slack);
    if (contents.slacks && recorder->sighting.converts)
        tolerance_convert(region_surface(program, region).format, bytes, slack, size);
    for (; literal.size < LITERAL_SIZE && index < size && !slack[index]; index++)
        literal.bytes[literal.size++] = bytes[index];
    contents_free(&contents);
    free(bytes);
    free(slack);
    return literal;
}

bool short_reaches_focus(const Recorder *recorder, size_t object, size_t start, size_t end) {
    if (!recorder->has_literal)
        return false;
    Literal literal = find_literal(recorder, (Span){0});
    Literal other = find_literal(recorder, (Span){object, start, end});
    return other.size < literal.size || memcmp(other.bytes, literal.bytes, literal.size) != 0;
}

static void compare_with_literal(const Lane *lane, const uint8_t *actual, Literal literal) {
    Text list = {0};
    Text words = {0};
    add_bytes("0x", ", ", literal.bytes, literal.size, &list);
    add_bytes("", " ", literal.bytes, literal.size, &words);
    text_add(&words, ", got");
    for (size_t i = 0; i < literal.size; i++)
        text_add(&words, " %02x");
    char *format =
        string_format("if (memcmp($p, (uint8_t[]){$s}, $w) != 0)\n"
                      "        END(1, \"FAIL: expected $s\\n\"%.*s);",
                      (int)(literal.size * strlen(", *($p)")), ", *($p), *($p), *($p), *($p)");
    script_line(lane->dispatch, format, actual, list.bytes, literal.size, words.bytes, actual,
                actual + 1, actual + 2, actual + 3);
    free(format);
    text_free(&list);
    text_free(&words);
}

static bool compare_focus(const Lane *lane, uint32_t object, const Region *logged, bool converts,
                          const uint8_t *actual) {
    Recorder *recorder = recorder_of_lane(lane);
    size_t offset = recorder->options->focus.offset;
    recorder->is_focus_logged = logged;
    if (offset >= object_size(&lane->program->objects[object]))
        return false;
    Region region = logged ? *logged : region_around(lane->program, object, offset);
    size_t index = region_index_of(lane->program, region, offset);
    recorder->sighting = (Sighting){region, index, converts, recorder->followed};
    Literal literal = find_literal(recorder, (Span){0});
    if (!literal.size)
        return false;
    compare_with_literal(lane, actual + (logged ? index : offset), literal);
    recorder->has_literal = true;
    return true;
}

bool short_compare(const Lane *lane, uint32_t object, const Region *region, bool converts,
                   const uint8_t *actual) {
    const Recorder *recorder = recorder_of_lane(lane);
    const Object *compared = &lane->program->objects[object];
    if (recorder_cuts(recorder, CUT_CHECKS) && recorder->options->focus.check == recorder->checks &&
        compare_focus(lane, object, region, converts, actual))
        return true;
    if (!does_without_helpers(lane))
        return false;
    Side expected = region ? side_of(lane, *region)
                           : (Side){model_of(lane)->objects[object],
                                    {.size = object_size(compared), .count = 1}};
    Text start = {0};
    text_add(&start, "expect(");
    spell_string(compared->name, strlen(compared->name), &start);
    text_add(&start, ", ");
    bool is_written = call_on_rows(lane, start.bytes, packed(actual, expected.rows), expected);
    text_free(&start);
    return is_written;
}
