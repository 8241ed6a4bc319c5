#include "tests/unit/simulated_memory.h"

#include "base/memory.h"
#include "oracle/model/pattern.h"
#include "oracle/model/tolerance.h"
#include "program/surface.h"

#include <stdlib.h>
#include <string.h>

enum { RUBBISH = 0xa5, SHARED_COPIES = 4 };

void simulated_memory_init(SimulatedMemory *memory) {
    const Program *program = memory->program;
    size_t total = 0;
    for (size_t i = 0; i < program->object_count; i++)
        total += object_size(&program->objects[i]) * (SHARED_COPIES + 3 * program->timeline_count);
    memory->objects = memory_zeroed(program->object_count, sizeof(SimulatedObject));
    memory->arena = memset(memory_uninitialized(total), RUBBISH, total);
    uint8_t *next = memory->arena;
    for (uint32_t i = 0; i < program->object_count; i++) {
        SimulatedObject *object = &memory->objects[i];
        size_t size = object_size(&program->objects[i]);
        object->current = object->storage = next;
        object->outside = next + size;
        object->acquired[API_CL] = next + 2 * size;
        object->acquired[API_CUDA] = next + 3 * size;
        next += SHARED_COPIES * size;
        pattern_initial(memory->salt, i, object->storage, size);
        for (size_t timeline = 0; timeline < program->timeline_count; timeline++) {
            object->views[timeline] = (GlView){
                .bound = next, .shaded = next + size, .dirty = memset(next + 2 * size, 0, size)};
            next += 3 * size;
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

/* The next three are read off the rules, not the step table, so that a wrong row shows. A step
 * that they do not name binds its operands, and needs the barriers that its row says. */

bool simulated_is_shader_write(const Step *step) {
    return step->action == GL_DISPATCH_BUFFER || step->action == GL_DISPATCH_IMAGE;
}

/* GL-9: calls that take an object's name bind nothing, nor does a draw with a standing binding. */
static bool binds(Action action, bool target) {
    switch (action) {
    case GL_COPY_IMAGE:
    case GL_CLEAR_IMAGE:
    case GL_CHECK_GET_IMAGE:
    case GL_FILL_NAMED_BUFFER:
    case GL_FILL_NAMED_IMAGE:
    case GL_COPY_NAMED_BUFFER:
        return false;
    case GL_GET_IMAGE:
    case GL_SAMPLE:
    case GL_DRAW_VERTICES:
    case GL_DRAW_INSTANCES:
    case GL_DRAW_INDICES:
    case GL_DRAW_UNIFORMS:
        return target;
    default:
        return true;
    }
}

static Use barrier_for(Action action, bool target) {
    switch (action) {
    case GL_FILL_BUFFER:
    case GL_RESPECIFY_BUFFER:
    case GL_RECREATE_BUFFER:
    case GL_CLEAR_BUFFER_RANGE:
    case GL_COPY_BUFFER:
    case GL_CHECK_BUFFER:
    case GL_FILL_MAPPED:
    case GL_COPY_MAPPED:
    case GL_CHECK_MAPPED:
    case GL_DOWNLOAD_BUFFER:
        return USE_BUFFER_UPDATE;
    case GL_FILL_IMAGE:
    case GL_RESPECIFY_IMAGE:
    case GL_RECREATE_IMAGE:
    case GL_CLEAR_IMAGE:
    case GL_CHECK_GET_IMAGE:
        return USE_TEXTURE_UPDATE;
    case GL_CLEAR_ATTACHMENT:
    case GL_BLIT:
    case GL_CHECK_READ_PIXELS:
    case GL_DOWNLOAD_IMAGE:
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
    case GL_SAMPLE:
    case GL_SAMPLE_FRAME:
        return target ? USE_FRAMEBUFFER : USE_FETCH;
    case GL_DRAW_VERTICES:
    case GL_DRAW_INSTANCES:
        return target ? USE_FRAMEBUFFER : USE_VERTICES;
    case GL_DRAW_INDICES:
        return target ? USE_FRAMEBUFFER : USE_INDICES;
    case GL_DRAW_UNIFORMS:
        return target ? USE_FRAMEBUFFER : USE_UNIFORMS;
    case GL_DISPATCH_BUFFER:
        return USE_STORAGE;
    case GL_DISPATCH_IMAGE:
        return USE_IMAGE;
    case GL_COPY_IMAGE:
        return USE_ALL;
    default:
        return target ? actions[action].target_use : actions[action].source_use;
    }
}

bool simulated_barrier_covers(unsigned uses, const Step *step, bool target) {
    return (uses & (1U << USE_ALL | 1U << barrier_for(step->action, target))) != 0;
}

void simulated_bind(SimulatedMemory *memory, uint8_t timeline, uint32_t object) {
    GlView *view = &memory->objects[object].views[timeline];
    memcpy(view->bound, memory->objects[object].storage, size_of(memory, object));
    for (size_t i = 0; i < size_of(memory, object); i++)
        view->shaded[i] = view->dirty[i] ? view->shaded[i] : view->bound[i];
}

static bool has_only(const SimulatedMemory *memory, uint32_t object, Bridge bridge) {
    return memory->program->objects[object].bridges == 1U << bridge;
}

/* GL-10: the contexts that see another API's bytes with no bind get them now. */
static void show_to_gl(SimulatedMemory *memory, uint32_t index, size_t start, size_t size) {
    SimulatedObject *object = &memory->objects[index];
    for (size_t i = 0; i < memory->program->timeline_count; i++) {
        if (object_has_view(memory->program, index, API_GL) ||
            !(has_only(memory, index, BRIDGE_CL_HOST) ||
              (has_only(memory, index, BRIDGE_CUDA_GL) &&
               i == memory->program->objects[index].home[API_GL])))
            continue;
        memcpy(object->views[i].bound + start, object->storage + start, size);
        for (size_t at = start; at < start + size; at++)
            if (!object->views[i].dirty[at])
                object->views[i].shaded[at] = object->storage[at];
    }
}

/* GL-5, with no other context that could tell it from a full barrier. */
static bool publishes(const SimulatedMemory *memory, uint8_t timeline, uint32_t index,
                      unsigned uses) {
    const Object *object = &memory->program->objects[index];
    Use use = object_has(object, BRIDGE_CL_HOST) ? USE_CLIENT_MAPPED
              : object->kind == KIND_BUFFER      ? USE_STORAGE
                                                 : USE_IMAGE;
    return uses >> USE_ALL & 1U ||
           (uses >> use & 1U && object->bridges & (ONLY(CL_HOST) | ONLY(CUDA_GL) | ONLY(CL_GL)) &&
            program_context_timelines(memory->program, timeline) == 1U << timeline);
}

bool simulated_barrier_publishes(const SimulatedMemory *memory, const Step *step, uint32_t object) {
    return step->action == GL_BARRIER && publishes(memory, step->timeline, object, step->amount);
}

void simulated_barrier(SimulatedMemory *memory, uint8_t timeline, unsigned uses) {
    for (uint32_t i = 0; i < memory->program->object_count; i++) {
        GlView *view = &memory->objects[i].views[timeline];
        view->visible |= uses;
        if (!view->unpublished || !publishes(memory, timeline, i, uses))
            continue;
        for (size_t at = 0; at < size_of(memory, i); at++)
            if (view->dirty[at])
                memory->objects[i].storage[at] = view->bound[at] = view->shaded[at];
        memset(view->dirty, 0, size_of(memory, i));
        view->unpublished = false;
    }
}

static void move(SimulatedMemory *memory, uint32_t index, uint8_t *to, const uint8_t *from) {
    if (memory->zero_copy)
        return;
    memmove(to, from, size_of(memory, index));
    memory->objects[index].current = to;
    memory->objects[index].written_by_gl = false;
}

/* CUGL-4 and GL-9: a context hands over GL's writes as it sees them itself. */
static const uint8_t *as_seen_by(const SimulatedObject *object, uint8_t timeline) {
    return object->written_by_gl ? object->views[timeline].bound : object->storage;
}

void simulated_transfer(SimulatedMemory *memory, const Step *step) {
    uint32_t index = step->target.object;
    SimulatedObject *object = &memory->objects[index];
    const Object *declared = &memory->program->objects[index];
    uint8_t *own = object->acquired[actions[step->action].api];
    uint8_t *shared = object_has(declared, BRIDGE_OPAQUE_FD) ? object->outside : object->storage;
    if (step->action == CUDA_ACQUIRE_GL)
        move(memory, index, own, as_seen_by(object, declared->home[API_GL]));
    else if (actions[step->action].verb == VERB_ACQUIRE)
        move(memory, index, own, shared);
    else
        move(memory, index, shared, own);
    if (actions[step->action].verb == VERB_RELEASE)
        show_to_gl(memory, index, 0, size_of(memory, index));
}

void simulated_semaphore(SimulatedMemory *memory, const Step *step) {
    bool waits = actions[step->action].verb == VERB_WAIT;
    for (uint32_t i = 0; i < memory->program->object_count; i++) {
        SimulatedObject *object = &memory->objects[i];
        if (waits && object->carrier == step->sync + 1U) {
            move(memory, i, object->outside, object->storage);
            object->carrier = 0;
        }
        if (!step_lists(step, i))
            continue;
        move(memory, i, object->storage,
             waits ? object->outside : as_seen_by(object, step->timeline));
        object->carrier = waits ? 0 : step->sync + 1U;
    }
}

void simulated_move_frame(SimulatedMemory *memory, uint32_t frame, bool presented) {
    const Program *program = memory->program;
    for (uint32_t i = frame; !memory->zero_copy && i < program->object_count &&
                             (i == frame || program->objects[i].plane);
         i++) {
        SimulatedObject *plane = &memory->objects[i];
        uint8_t *from = presented ? plane->storage : plane->outside;
        move(memory, i, presented ? plane->outside : plane->storage, from);
        memset(from, RUBBISH, size_of(memory, i));
    }
}

const uint8_t *simulated_contents(const SimulatedMemory *memory, uint32_t index) {
    return memory->objects[index].current;
}

bool simulated_is_consumer(const Program *program, uint8_t timeline, uint32_t object) {
    const FrameStream *stream = &program->streams[program->objects[object].stream];
    return object_has(&program->objects[object], BRIDGE_EGL_STREAM) &&
           (timeline == stream->consumer ||
            !program_same_context(program, timeline, stream->producer));
}

/* The copy of an object that a step works on, as its source or its target. */
static uint8_t *copy_for(SimulatedMemory *memory, const Step *step, uint32_t index, bool target) {
    SimulatedObject *object = &memory->objects[index];
    BridgeSet shared = memory->zero_copy ? 0 : memory->program->objects[index].bridges;
    GlView *view = &object->views[step->timeline];
    if (simulated_is_consumer(memory->program, step->timeline, index))
        return shared ? object->outside : object->storage;
    switch (actions[step->action].api) {
    case API_GL:
        return view->unpublished && simulated_barrier_covers(view->visible, step, target)
                   ? view->shaded
                   : view->bound;
    case API_CL:
        return shared ? object->acquired[API_CL] : object->storage;
    case API_CUDA:
        if (shared & ONLY(CUDA_GL))
            return object->acquired[API_CUDA];
        return shared & ONLY(OPAQUE_FD) ? object->outside : object->storage;
    default:
        return object->storage;
    }
}

static size_t row_size(const SimulatedMemory *memory, Region region) {
    return region_rows(memory->program, region).size;
}

static size_t row_start(const SimulatedMemory *memory, Region region, size_t row) {
    uint32_t layer = (uint32_t)(row / region.height);
    region.x += layer * region.layer_pitch;
    region.layer += region.layer_pitch ? 0 : layer;
    region.layer_pitch = region.more_layers = 0;
    Rows rows = region_rows(memory->program, region);
    return rows.start + row % region.height * rows.pitch;
}

static size_t row_count(Region region) {
    return (size_t)region.height * region_depth(region);
}

/* In doubles and by the exponent's bits, unlike the contents model. */
static void add_to_floats(uint32_t constant, uint8_t *bytes, size_t size) {
    for (uint8_t *at = bytes; at < bytes + size; at += sizeof(float)) {
        unsigned exponent = (at[3] << 1 | at[2] >> 7) & 0xff;
        float value = 0;
        memcpy(&value, at, sizeof value);
        if (exponent != 0 && exponent != 0xff)
            memcpy(at, &(float){(float)((double)value + constant)}, sizeof value);
    }
}

/* Byte by byte with a carry, unlike the contents model. */
static void run_kernel(const Program *program, const Step *step, uint8_t *bytes, size_t size) {
    size_t width = step_operand_size(program, step);
    unsigned carry = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned constant = (uint64_t)step->amount >> 8 * (i % width) & 0xffU;
        unsigned sum = bytes[i] + constant + (i % width ? carry : 0);
        carry = sum >> 8;
        bytes[i] = (uint8_t)(step->kernel == KERNEL_ADD ? sum : bytes[i] ^ constant);
    }
}

/* It rounds down wherever it may, as the model's expected bytes do. */
static void round_excess(const Program *program, const Step *step, uint8_t *bytes, size_t size) {
    Format format = step_format(program, step);
    uint8_t *unused = memory_zeroed(size, 1);
    tolerance_round(tolerance_rounding(step, format), format, bytes, unused, size);
    free(unused);
}

/* By factors and channel by channel, unlike the contents model. */
static void sample(const SimulatedMemory *memory, const Step *step, const uint8_t *object,
                   uint8_t *bytes) {
    const FormatInfo *from = &formats[region_surface(memory->program, step->source).format];
    const FormatInfo *to = &formats[region_surface(memory->program, step->target).format];
    Region a = step->source;
    Region b = step->target;
    for (size_t i = 0; i < (size_t)b.width * b.height * to->channels; i++) {
        size_t x = i / to->channels % b.width;
        size_t y = i / to->channels / b.width;
        x = a.width > b.width ? x * (a.width / b.width) : x / (b.width / a.width);
        y = a.height > b.height ? y * (a.height / b.height) : y / (b.height / a.height);
        size_t channel = x * from->channels + step->channel + i % to->channels;
        memcpy(bytes + i * to->channel_size,
               object + row_start(memory, a, y) + channel * from->channel_size, to->channel_size);
    }
}

typedef struct {
    size_t start, size;
} Span;

/* What a write loads and stores again, so that any other write there meanwhile is lost: all of a
 * cl_mem (CL-12); and in GL all of an object, but for those of GL-14 and GL-15. */
static Span span_rewritten(const SimulatedMemory *memory, const Step *step) {
    const Program *program = memory->program;
    const Object *object = &program->objects[step->target.object];
    const View *view = region_view(program, step->target);
    Api api = actions[step->action].api;
    Span all = {0, object_size(object)};
    if (api == API_CL)
        return view && view->kind == VIEW_SUB_BUFFER ? (Span){view->of.x, view->of.width} : all;
    if (api != API_GL)
        return (Span){0};
    if (object->egl_image || object->bridges & ~(ONLY(GL_GL) | ONLY(CL_HOST)))
        return all;
    if (object->kind == KIND_BUFFER)
        return (Span){0};
    Region part = region_in_object(program, step->target);
    size_t layers = region_depth(part);
    if (object->layout.shape == SHAPE_3D || object->layout.shape == SHAPE_1D_ARRAY) {
        part.layer = 0;
        layers = object_layers(object, part.level);
    }
    Surface first = region_surface(program, part);
    return (Span){first.start, layers * first.width * first.height * first.texel};
}

/* OpenCL's old bytes wait behind the new ones in `bytes`, which may move. */
static uint8_t *spoil_target(SimulatedMemory *memory, const Step *step, uint8_t *bytes) {
    uint8_t *copy = actions[step->action].api == API_GL
                        ? memory->objects[step->target.object].storage
                        : copy_for(memory, step, step->target.object, true);
    if (actions[step->action].api == API_CL) {
        Span span = span_rewritten(memory, step);
        size_t size = region_size(memory->program, step->target);
        size_t capacity = size;
        bytes = memory_reserve(bytes, &capacity, size + span.size, 1);
        memcpy(bytes + size, copy + span.start, span.size);
        memset(copy + span.start, RUBBISH, span.size);
    }
    for (size_t row = 0; row < row_count(step->target); row++)
        memset(copy + row_start(memory, step->target, row), RUBBISH,
               row_size(memory, step->target));
    return bytes;
}

uint8_t *simulated_read(SimulatedMemory *memory, const Operation *operation, uint32_t source) {
    const Step *step = &operation->step;
    bool gl = actions[step->action].api == API_GL;
    if (gl && step_has_source(step) && binds(step->action, false) &&
        !object_has_view(memory->program, step->source.object, API_GL))
        simulated_bind(memory, step->timeline, step->source.object);
    if (gl && step_has_target(step) && binds(step->action, true) &&
        !object_has_view(memory->program, step->target.object, API_GL))
        simulated_bind(memory, step->timeline, step->target.object);
    size_t size = region_size(memory->program, step_subject(step));
    uint8_t *bytes = memory_uninitialized(size);
    if (action_samples(step->action)) {
        sample(memory, step, copy_for(memory, step, source, false), bytes);
    } else if (step_has_source(step)) {
        size_t row_bytes = row_size(memory, step->source);
        for (size_t row = 0; row < row_count(step->source); row++)
            memcpy(bytes + row * row_bytes,
                   copy_for(memory, step, source, false) + row_start(memory, step->source, row),
                   row_bytes);
    } else {
        pattern_fill(memory->salt, memory->program, operation, bytes, size);
    }
    if (step->number == NUMBER_FLOAT)
        add_to_floats(step->amount, bytes, size);
    else if (actions[step->action].verb == VERB_LAUNCH)
        run_kernel(memory->program, step, bytes, size);
    if (step->excess)
        round_excess(memory->program, step, bytes, size);
    return step_has_target(step) ? spoil_target(memory, step, bytes) : bytes;
}

/* A context writes back from its own copy, so that a write through a stale one does harm. */
static void write_back(SimulatedMemory *memory, const Step *step, const uint8_t *copy, Span span) {
    SimulatedObject *object = &memory->objects[step->target.object];
    GlView *view = &object->views[step->timeline];
    if (actions[step->action].api == API_HOST)
        show_to_gl(memory, step->target.object, span.start, span.size);
    if (copy == view->shaded)
        memset(view->dirty + span.start, 1, span.size);
    if (copy == view->bound) {
        memcpy(object->storage + span.start, copy + span.start, span.size);
        memcpy(view->shaded + span.start, copy + span.start, view->unpublished ? 0 : span.size);
    }
}

void simulated_write(SimulatedMemory *memory, const Step *step, const uint8_t *bytes) {
    SimulatedObject *object = &memory->objects[step->target.object];
    GlView *view = &object->views[step->timeline];
    uint8_t *copy = copy_for(memory, step, step->target.object, true);
    Span span = span_rewritten(memory, step);
    object->written_by_gl = actions[step->action].api == API_GL;
    if (simulated_is_shader_write(step) && !memory->eager_shaders) {
        copy = memmove(view->shaded, copy, size_of(memory, step->target.object));
        view->unpublished = true;
        view->visible = 0;
    }
    if (actions[step->action].api == API_CL)
        memcpy(copy + span.start, bytes + region_size(memory->program, step->target), span.size);
    size_t row_bytes = row_size(memory, step->target);
    for (size_t row = 0; row < row_count(step->target); row++) {
        size_t start = row_start(memory, step->target, row);
        memcpy(copy + start, bytes + row * row_bytes, row_bytes);
        write_back(memory, step, copy, (Span){start, row_bytes});
    }
    write_back(memory, step, copy, span);
}

void simulated_write_at_once(SimulatedMemory *memory, const Operation *operation) {
    Region target = operation->step.target;
    SimulatedObject *object = &memory->objects[target.object];
    GlView *view = &object->views[operation->step.timeline];
    pattern_fill(memory->salt, memory->program, operation, object->storage + target.x,
                 target.width);
    memcpy(view->bound + target.x, object->storage + target.x, target.width);
    for (size_t at = target.x; at < target.x + target.width; at++)
        view->shaded[at] = view->dirty[at] ? view->shaded[at] : view->bound[at];
}
