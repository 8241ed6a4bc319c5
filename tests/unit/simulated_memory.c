#include "tests/unit/simulated_memory.h"

#include "base/memory.h"
#include "oracle/pattern.h"

#include <stdlib.h>
#include <string.h>

enum { RUBBISH = 0xa5 };

void simulated_memory_init(SimulatedMemory *memory) {
    const Program *program = memory->program;
    size_t total = 0;
    for (size_t i = 0; i < program->object_count; i++)
        total += object_size(&program->objects[i]) * (2 + 2 * program->timeline_count);
    memory->objects = memory_zeroed(program->object_count, sizeof(SimulatedObject));
    memory->arena = memset(memory_uninitialized(total), RUBBISH, total);
    uint8_t *next = memory->arena;
    for (uint32_t i = 0; i < program->object_count; i++) {
        SimulatedObject *object = &memory->objects[i];
        size_t size = object_size(&program->objects[i]);
        object->storage = next;
        object->device = next + size;
        next += 2 * size;
        pattern_initial(memory->salt, i, object->storage, size);
        for (size_t timeline = 0; timeline < program->timeline_count; timeline++) {
            object->views[timeline] = (GlView){.bound = next, .shaded = next + size};
            next += 2 * size;
        }
        if (program->objects[i].home[API_GL] != NO_TIMELINE)
            simulated_bind(memory, program->objects[i].home[API_GL], i);
    }
}

void simulated_memory_free(SimulatedMemory *memory) {
    free(memory->objects);
    free(memory->arena);
}

static size_t size_of(const SimulatedMemory *memory, uint32_t object) {
    return object_size(&memory->program->objects[object]);
}

/* The next three are read off the rules, not the step table, so that a wrong row shows. */

bool simulated_is_shader_write(const Step *step) {
    return step->action == GL_DISPATCH_BUFFER || step->action == GL_DISPATCH_IMAGE;
}

/* GL-9: calls that take a texture's name bind nothing. */
static bool binds(Action action, bool target) {
    return action != GL_COPY_IMAGE && action != GL_CLEAR_IMAGE && action != GL_CHECK_GET_IMAGE &&
           (action != GL_GET_IMAGE || target);
}

static Use barrier_for(Action action, bool target) {
    switch (action) {
    case GL_FILL_BUFFER:
    case GL_CLEAR_BUFFER_RANGE:
    case GL_COPY_BUFFER:
    case GL_CHECK_BUFFER:
        return USE_BUFFER_UPDATE;
    case GL_FILL_IMAGE:
    case GL_CLEAR_IMAGE:
    case GL_CHECK_GET_IMAGE:
        return USE_TEXTURE_UPDATE;
    case GL_CLEAR_ATTACHMENT:
    case GL_BLIT:
    case GL_CHECK_READ_PIXELS:
        return USE_FRAMEBUFFER;
    case GL_COPY_TEX:
        return target ? USE_TEXTURE_UPDATE : USE_FRAMEBUFFER;
    case GL_UNPACK:
        return target ? USE_TEXTURE_UPDATE : USE_PIXEL_BUFFER;
    case GL_PACK:
        return target ? USE_PIXEL_BUFFER : USE_FRAMEBUFFER;
    case GL_GET_IMAGE:
        return target ? USE_PIXEL_BUFFER : USE_TEXTURE_UPDATE;
    case GL_DRAW:
        return target ? USE_FRAMEBUFFER : USE_FETCH;
    case GL_DISPATCH_BUFFER:
        return USE_STORAGE;
    case GL_DISPATCH_IMAGE:
        return USE_IMAGE;
    default:
        return USE_ALL;
    }
}

bool simulated_barrier_covers(unsigned uses, const Step *step, bool target) {
    return (uses & (1U << USE_ALL | 1U << barrier_for(step->action, target))) != 0;
}

void simulated_bind(SimulatedMemory *memory, uint8_t timeline, uint32_t object) {
    memcpy(memory->objects[object].views[timeline].bound, memory->objects[object].storage,
           size_of(memory, object));
}

void simulated_barrier(SimulatedMemory *memory, uint8_t timeline, unsigned uses) {
    for (uint32_t i = 0; i < memory->program->object_count; i++) {
        GlView *view = &memory->objects[i].views[timeline];
        view->visible |= uses;
        if (view->unpublished && uses >> USE_ALL & 1U) {
            memcpy(memory->objects[i].storage, view->shaded, size_of(memory, i));
            memcpy(view->bound, view->shaded, size_of(memory, i));
            view->unpublished = false;
        }
    }
}

void simulated_transfer(SimulatedMemory *memory, uint32_t index, bool to_device) {
    SimulatedObject *object = &memory->objects[index];
    if (memory->zero_copy)
        return;
    /* CUGL-4: a map takes GL's writes as the registering context sees them. */
    const Object *declared = &memory->program->objects[index];
    const uint8_t *graphics = object->written_by_gl && declared->home[API_CUDA] != NO_TIMELINE
                                  ? object->views[declared->home[API_GL]].bound
                                  : object->storage;
    memcpy(to_device ? object->device : object->storage, to_device ? graphics : object->device,
           size_of(memory, index));
    object->on_device = to_device;
    object->written_by_gl = false;
}

const uint8_t *simulated_contents(const SimulatedMemory *memory, uint32_t index) {
    const SimulatedObject *object = &memory->objects[index];
    return object->on_device ? object->device : object->storage;
}

/* The copy of its source or target that a step works on. */
static uint8_t *copy_for(SimulatedMemory *memory, const Step *step, bool target) {
    uint32_t index = target ? step->target.object : step->source.object;
    SimulatedObject *object = &memory->objects[index];
    GlView *view = &object->views[step->timeline];
    switch (actions[step->action].api) {
    case API_HOST:
        return object->storage;
    case API_GL:
        return view->unpublished && simulated_barrier_covers(view->visible, step, target)
                   ? view->shaded
                   : view->bound;
    default:
        return memory->program->objects[index].bridges && !memory->zero_copy ? object->device
                                                                             : object->storage;
    }
}

static size_t row_size(const SimulatedMemory *memory, Region region) {
    return (size_t)region.width * object_texel_size(&memory->program->objects[region.object]);
}

static size_t row_start(const SimulatedMemory *memory, Region region, size_t row) {
    const Object *object = &memory->program->objects[region.object];
    return ((region.y + row) * object->width + region.x) * object_texel_size(object);
}

/* Byte by byte with a carry, unlike the contents model. */
static void run_kernel(const Program *program, const Step *step, uint8_t *bytes, size_t size) {
    size_t width = step_operand_size(program, step);
    unsigned carry = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned constant = step->amount >> 8 * (i % width) & 0xffU;
        unsigned sum = bytes[i] + constant + (i % width ? carry : 0);
        carry = sum >> 8;
        bytes[i] = (uint8_t)(step->kernel == KERNEL_ADD ? sum : bytes[i] ^ constant);
    }
}

static void spoil_target(SimulatedMemory *memory, const Step *step) {
    uint8_t *copy = actions[step->action].api == API_GL
                        ? memory->objects[step->target.object].storage
                        : copy_for(memory, step, true);
    for (size_t row = 0; row < step->target.height; row++)
        memset(copy + row_start(memory, step->target, row), RUBBISH,
               row_size(memory, step->target));
}

uint8_t *simulated_read(SimulatedMemory *memory, const Operation *operation) {
    const Step *step = &operation->step;
    bool gl = actions[step->action].api == API_GL;
    if (gl && step_has_source(step) && binds(step->action, false))
        simulated_bind(memory, step->timeline, step->source.object);
    if (gl && step_has_target(step) && binds(step->action, true))
        simulated_bind(memory, step->timeline, step->target.object);
    size_t size = region_size(memory->program, step_subject(step));
    uint8_t *bytes = memory_uninitialized(size);
    if (step_has_source(step)) {
        size_t row_bytes = row_size(memory, step->source);
        for (size_t row = 0; row < step->source.height; row++)
            memcpy(bytes + row * row_bytes,
                   copy_for(memory, step, false) + row_start(memory, step->source, row), row_bytes);
    } else {
        pattern_fill(memory->salt, memory->program, operation, bytes, size);
    }
    if (actions[step->action].verb == VERB_LAUNCH)
        run_kernel(memory->program, step, bytes, size);
    if (step_has_target(step))
        spoil_target(memory, step);
    return bytes;
}

void simulated_write(SimulatedMemory *memory, const Step *step, const uint8_t *bytes) {
    SimulatedObject *object = &memory->objects[step->target.object];
    GlView *view = &object->views[step->timeline];
    size_t size = size_of(memory, step->target.object);
    uint8_t *copy = copy_for(memory, step, true);
    object->written_by_gl = actions[step->action].api == API_GL;
    if (simulated_is_shader_write(step) && !memory->eager_shaders) {
        copy = memmove(view->shaded, copy, size);
        view->unpublished = true;
        view->visible = 0;
    }
    size_t row_bytes = row_size(memory, step->target);
    for (size_t row = 0; row < step->target.height; row++)
        memcpy(copy + row_start(memory, step->target, row), bytes + row * row_bytes, row_bytes);
    /* A context writes its whole view back, so that a write through a stale one does harm. */
    if (copy == view->bound)
        memcpy(object->storage, copy, size);
}
