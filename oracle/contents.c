#include "oracle/contents.h"

#include "base/memory.h"
#include "oracle/pattern.h"
#include "program/surface.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t region_offset_of(const Program *program, Region region, size_t index) {
    Rows rows = region_rows(program, region);
    return rows.start + index / rows.size * rows.pitch + index % rows.size;
}

size_t region_index_of(const Program *program, Region region, size_t offset) {
    Rows rows = region_rows(program, region);
    if (offset < rows.start)
        return SIZE_MAX;
    size_t row = (offset - rows.start) / rows.pitch;
    size_t column = (offset - rows.start) % rows.pitch;
    return row < rows.count && column < rows.size ? row * rows.size + column : SIZE_MAX;
}

bool plan_writes_byte(const Plan *plan, uint32_t operation, uint32_t object, size_t offset) {
    const Step *step = &plan->operations[operation].step;
    return action_writes(step->action) && step->target.object == object &&
           region_index_of(plan->program, step->target, offset) != SIZE_MAX;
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
}

void contents_free(Contents *contents) {
    for (size_t i = 0; contents->objects && i < contents->program->object_count; i++)
        free(contents->objects[i]);
    free(contents->objects);
    free(contents->scratch);
    *contents = (Contents){0};
}

void contents_pack(const Program *program, Region region, const uint8_t *object, uint8_t *packed) {
    Rows rows = region_rows(program, region);
    for (size_t row = 0; row < rows.count; row++)
        memcpy(packed + row * rows.size, object + rows.start + row * rows.pitch, rows.size);
}

static void unpack(Contents *contents, Region region, const uint8_t *packed) {
    Rows rows = region_rows(contents->program, region);
    uint8_t *object = contents->objects[region.object];
    for (size_t row = 0; row < rows.count; row++)
        memcpy(object + rows.start + row * rows.pitch, packed + row * rows.size, rows.size);
}

bool contents_match(const Contents *contents, Region region, const uint8_t *packed) {
    Rows rows = region_rows(contents->program, region);
    const uint8_t *object = contents->objects[region.object];
    for (size_t row = 0; row < rows.count; row++)
        if (memcmp(object + rows.start + row * rows.pitch, packed + row * rows.size, rows.size) !=
            0)
            return false;
    return true;
}

/* Inlined for each width, so that each becomes a vector loop. */
static inline void run_kernel_at_width(Kernel kernel, uint32_t constant, uint8_t *bytes,
                                       size_t size, size_t width) {
    for (size_t i = 0; i < size / width; i++) {
        uint64_t value = 0;
        memcpy(&value, bytes + i * width, width);
        value = kernel == KERNEL_ADD ? value + constant : value ^ constant;
        memcpy(bytes + i * width, &value, width);
    }
}

/* Only normal numbers are exact on every device (FMT-9), so a kernel leaves the rest as they are.
 */
static void add_to_floats(uint32_t constant, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i += sizeof(float)) {
        float value = 0;
        memcpy(&value, bytes + i, sizeof value);
        if (isnormal(value))
            memcpy(bytes + i, &(float){value + (float)constant}, sizeof value);
    }
}

static void run_kernel(const Program *program, const Step *step, uint8_t *bytes, size_t size) {
    uint32_t width = step_operand_size(program, step);
    if (step->number == NUMBER_FLOAT)
        add_to_floats(step->amount, bytes, size);
    else if (width == 8)
        run_kernel_at_width(step->kernel, step->amount, bytes, size, 8);
    else if (width == 1)
        run_kernel_at_width(step->kernel, step->amount, bytes, size, 1);
    else if (width == 2)
        run_kernel_at_width(step->kernel, step->amount, bytes, size, 2);
    else
        run_kernel_at_width(step->kernel, step->amount, bytes, size, 4);
}

void contents_apply(Contents *contents, const Operation *operation, const uint8_t *source) {
    const Program *program = contents->program;
    const Step *step = &operation->step;
    if (!action_writes(step->action))
        return;
    size_t size = region_size(program, step->target);
    if (step_has_source(step))
        contents_pack(program, step->source,
                      source ? source : contents->objects[step->source.object], contents->scratch);
    else
        pattern_fill(contents->salt, program, operation, contents->scratch, size);
    if (actions[step->action].verb == VERB_LAUNCH)
        run_kernel(program, step, contents->scratch, size);
    unpack(contents, step->target, contents->scratch);
}
