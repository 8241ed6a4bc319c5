#include "oracle/model/contents.h"

#include "base/memory.h"
#include "oracle/model/pattern.h"
#include "oracle/model/tolerance.h"
#include "program/setup.h"
#include "program/shader_inputs.h"
#include "program/surface.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool plan_writes_byte(const Plan *plan, uint32_t operation, uint32_t object, size_t offset) {
    const Step *step = &plan->operations[operation].step;
    return action_writes(step->action) && step->target.object == object &&
           region_index_of(plan->program, step->target, offset) != SIZE_MAX;
}

void contents_reset_slack(Contents *contents, uint32_t index) {
    const Object *object = &contents->program->objects[index];
    bool is_unwritten = object_has_setup(contents->program, object, SETUP_UNWRITTEN);
    memset(contents->slacks[index], is_unwritten ? SLACK_ANY : 0, object_size(object));
    if (!is_unwritten && transfer_converts(object_origin(object), object))
        tolerance_convert(object->format, contents->objects[index], contents->slacks[index],
                          object_size(object));
}

bool contents_are_undefined(const Contents *contents, uint32_t index) {
    size_t size = object_size(&contents->program->objects[index]);
    const uint8_t *slack = contents->slacks ? contents->slacks[index] : NULL;
    return slack && *slack == SLACK_ANY && memcmp(slack, slack + 1, size - 1) == 0;
}

static void init_slack(Contents *contents, size_t largest) {
    const Program *program = contents->program;
    contents->slacks = memory_zeroed(program->object_count, sizeof *contents->slacks);
    contents->scratch_slack = memory_uninitialized(largest);
    for (uint32_t i = 0; i < program->object_count; i++) {
        contents->slacks[i] = memory_uninitialized(object_size(&program->objects[i]));
        contents_reset_slack(contents, i);
    }
}

void contents_init(Contents *contents, const Program *program, uint64_t salt) {
    *contents = (Contents){program, salt, memory_zeroed(program->object_count, sizeof(uint8_t *))};
    size_t largest = 0;
    for (uint32_t i = 0; i < program->object_count; i++) {
        size_t size = object_size(&program->objects[i]);
        contents->objects[i] = memory_uninitialized(size);
        pattern_initial(salt, i, contents->objects[i], size);
        largest = MAX(largest, size);
    }
    contents->scratch = memory_uninitialized(largest);
    if (tolerance_is_needed(program))
        init_slack(contents, largest);
}

void contents_free(Contents *contents) {
    for (size_t i = 0; contents->objects && i < contents->program->object_count; i++)
        free(contents->objects[i]);
    for (size_t i = 0; contents->slacks && i < contents->program->object_count; i++)
        free(contents->slacks[i]);
    free(contents->slacks);
    free(contents->scratch_slack);
    free(contents->objects);
    free(contents->scratch);
    *contents = (Contents){0};
}

void contents_pack(const Program *program, Region region, const uint8_t *object, uint8_t *packed) {
    Rows rows = region_rows(program, region);
    for (size_t row = 0; row < rows.count; row++)
        memcpy(packed + row * rows.size, object + rows_start(rows, row), rows.size);
}

void contents_unpack(const Program *program, Region region, const uint8_t *packed,
                     uint8_t *object) {
    Rows rows = region_rows(program, region);
    for (size_t row = 0; row < rows.count; row++)
        memcpy(object + rows_start(rows, row), packed + row * rows.size, rows.size);
}

void contents_expect(const Contents *contents, Reading reading, uint8_t *packed) {
    const Program *program = contents->program;
    Region region = reading.region;
    size_t size = region_size(program, region);
    uint8_t *slack = contents->scratch_slack;
    contents_pack(program, region, contents->objects[region.object], packed);
    if (!contents->slacks)
        return;
    contents_pack(program, region, contents->slacks[region.object], slack);
    if (reading.converted)
        tolerance_convert(region_surface(program, region).format, packed, slack, size);
    for (size_t i = 0; i < size; i++)
        if (tolerance_allows(packed[i], slack[i], reading.bytes[i]))
            packed[i] = reading.bytes[i];
}

static bool match_exactly(const Contents *contents, Reading reading) {
    Rows rows = region_rows(contents->program, reading.region);
    const uint8_t *object = contents->objects[reading.region.object];
    for (size_t row = 0; row < rows.count; row++)
        if (memcmp(object + rows_start(rows, row), reading.bytes + row * rows.size, rows.size) != 0)
            return false;
    return true;
}

bool contents_match(const Contents *contents, Reading reading) {
    bool matches = match_exactly(contents, reading);
    if (matches || !contents->slacks)
        return matches;
    size_t size = region_size(contents->program, reading.region);
    uint8_t *expected = memory_uninitialized(size);
    contents_expect(contents, reading, expected);
    matches = memcmp(expected, reading.bytes, size) == 0;
    free(expected);
    return matches;
}

/* Inlined for each width, so that each becomes a vector loop. */
static inline void run_kernel_at_width(Kernel kernel, uint64_t constant, uint8_t *bytes,
                                       size_t size, size_t width) {
    for (size_t i = 0; i < size / width; i++) {
        uint64_t value = 0;
        memcpy(&value, bytes + i * width, width);
        value = kernel == KERNEL_ADD ? value + constant : value ^ constant;
        memcpy(bytes + i * width, &value, width);
    }
}

/* Only normal numbers are exact on every device (FMT-9), so a kernel leaves the rest alone. */
static void add_to_floats(uint32_t constant, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i += sizeof(float)) {
        float value = 0;
        memcpy(&value, bytes + i, sizeof value);
        if (isnormal(value))
            memcpy(bytes + i, &(float){value + (float)constant}, sizeof value);
    }
}

void contents_run_kernel(Kernel kernel, uint64_t constant, uint32_t width, uint8_t *bytes,
                         size_t size) {
    if (width == 8)
        run_kernel_at_width(kernel, constant, bytes, size, 8);
    else if (width == 1)
        run_kernel_at_width(kernel, constant, bytes, size, 1);
    else if (width == 2)
        run_kernel_at_width(kernel, constant, bytes, size, 2);
    else
        run_kernel_at_width(kernel, constant, bytes, size, 4);
}

static void run_kernel(const Program *program, const Step *step, uint8_t *bytes, size_t size) {
    if (step->number == NUMBER_FLOAT)
        add_to_floats(step->amount, bytes, size);
    else
        contents_run_kernel(step->kernel, step->amount, step_operand_size(program, step), bytes,
                            size);
}

/* Packs, for each byte of the step's target, the byte of its source's object that it comes from. */
static void gather(const Program *program, const Step *step, const uint8_t *object,
                   uint8_t *packed) {
    if (!action_samples(step->action)) {
        contents_pack(program, step->source, object, packed);
        return;
    }
    Rows rows = region_rows(program, step->source);
    Sampling sampling = sampling_of(program, step);
    for (uint32_t y = 0; y < step->target.height; y++)
        for (uint32_t x = 0; x < step->target.width; x++, packed += sampling.target_texel)
            memcpy(packed,
                   object + rows_start(rows, sampling_row(step, y)) +
                       sampling_column(step, sampling, x),
                   sampling.target_texel);
}

/* These two take the step's packed data from the scratch area. */
static void gather_slack(Contents *contents, const Contents *source, const Step *step,
                         size_t size) {
    const Program *program = contents->program;
    uint8_t *slack = contents->scratch_slack;
    if (step_has_source(step))
        gather(program, step, source->slacks[step->source.object], slack);
    else
        memset(slack, 0, size);
    if (action_has(step->action, TRAIT_CONVERTS))
        tolerance_convert(step_format(program, step), contents->scratch, slack, size);
}

static void store_slack(Contents *contents, const Step *step, size_t size) {
    const Program *program = contents->program;
    Format format = step_format(program, step);
    bool launch = actions[step->action].verb == VERB_LAUNCH;
    uint8_t *slack = contents->scratch_slack;
    if (launch)
        tolerance_spread(step_operand_size(program, step), slack, size);
    if (step->excess)
        tolerance_round(tolerance_rounding(step, format), format, contents->scratch, slack, size);
    if (step->excess || (launch && action_has(step->action, TRAIT_CONVERTS)))
        tolerance_convert(format, contents->scratch, slack, size);
    contents_unpack(program, step->target, slack, contents->slacks[step->target.object]);
}

static void convert_layer(Contents *contents, Region target) {
    const Program *program = contents->program;
    Rows rows = region_rows(program, region_all(program, target));
    for (size_t row = 0, at = rows.start; row < rows.count; row++, at += rows.pitch)
        tolerance_convert(region_surface(program, target).format,
                          contents->objects[target.object] + at,
                          contents->slacks[target.object] + at, rows.size);
}

void contents_apply(Contents *contents, const Operation *operation, const Contents *source) {
    const Program *program = contents->program;
    const Step *step = &operation->step;
    if (!action_writes(step->action))
        return;
    size_t size = region_size(program, step->target);
    source = source ? source : contents;
    if (step_has_source(step))
        gather(program, step, source->objects[step->source.object], contents->scratch);
    else
        pattern_fill(contents->salt, program, operation, contents->scratch, size);
    if (contents->slacks)
        gather_slack(contents, source, step, size);
    if (actions[step->action].verb == VERB_LAUNCH)
        run_kernel(program, step, contents->scratch, size);
    if (contents->slacks)
        store_slack(contents, step, size);
    contents_unpack(program, step->target, contents->scratch,
                    contents->objects[step->target.object]);
    if (contents->slacks && action_has(step->action, TRAIT_RENDERS))
        convert_layer(contents, step->target);
}
