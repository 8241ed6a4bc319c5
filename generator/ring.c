#include "generator/ring.h"

#include "base/memory.h"
#include "generator/declare.h"
#include "program/surface.h"
#include "program/validate.h"

enum { LAPS = 2, MOST_SLOTS = 3, TRIES = 24 };

typedef struct {
    const Draft *draft;
    uint32_t object, slots;
    uint32_t size;      /* of a buffer's slot */
    uint8_t first_view; /* of a sub-buffer for each slot, as Region counts them; or 0 */
} Ring;

static bool is_buffer(const Ring *ring) {
    return ring->draft->program->objects[ring->object].kind == KIND_BUFFER;
}

/* One context orders itself, but for an unsynchronized map. OpenCL and CUDA hold all of an object
 * or none of it. */
static bool can_run_beside(const Step *write, const Step *read) {
    Api writer = actions[write->action].api;
    Api reader = actions[read->action].api;
    bool is_held = apis[writer].compute || apis[reader].compute;
    return (write->timeline != read->timeline || action_skips_gl_order(write->action)) &&
           (writer == reader || !is_held);
}

/* A write of the first slot or, given that, a read. It makes no other use of the object. */
static bool choose_use(const Ring *ring, const Step *write, Step *step) {
    bool writes = !write;
    for (int try = 0; try < TRIES && access_choose(ring->draft, ring->object, step); try++) {
        bool is_target = step_has_target(step) && step->target.object == ring->object;
        bool is_source = step_has_source(step) && step->source.object == ring->object;
        Region slot = writes ? step->target : step->source;
        if (is_target == writes && is_source != writes && (writes || can_run_beside(write, step)) &&
            !slot.view && !slot.level && (is_buffer(ring) || !slot.more_layers) &&
            !action_has(step->action, TRAIT_RENEWS))
            return true;
    }
    return false;
}

/* A buffer is one slot long while the two are chosen. */
static bool choose_uses(const Ring *ring, Step *write, Step *read) {
    Object *object = &ring->draft->program->objects[ring->object];
    uint32_t width = object->width;
    object->width = is_buffer(ring) ? ring->size : width;
    bool are_chosen = choose_use(ring, NULL, write) && choose_use(ring, write, read);
    object->width = width;
    return are_chosen;
}

/* OpenCL has two queues use one buffer at once only through sub-buffers. */
static void add_sub_buffers(Ring *ring) {
    Program *program = ring->draft->program;
    View view = {.kind = VIEW_SUB_BUFFER, .of = {ring->object, .width = ring->size, .height = 1}};
    if (program->view_count + ring->slots > MAX_VIEWS || !validate_view(program, &view, NULL))
        return;
    for (size_t i = 0; i < program->step_count; i++)
        if (action_has(program->steps[i].action, TRAIT_RENEWS) &&
            program->steps[i].target.object == ring->object)
            return;
    ring->first_view = (uint8_t)(program->view_count + 1);
    for (uint32_t slot = 0; slot < ring->slots; slot++, view.of.x += ring->size) {
        declare_name(program, 'w', view.name);
        program->views[program->view_count++] = view;
    }
}

static void add_use(const Ring *ring, Step step, bool writes, uint32_t turn) {
    Region *operand = writes ? &step.target : &step.source;
    uint32_t slot = turn % ring->slots;
    if (!is_buffer(ring))
        operand->layer = slot;
    else if (ring->first_view && actions[step.action].api == API_CL)
        operand->view = (uint8_t)(ring->first_view + slot);
    else
        operand->x += slot * ring->size;
    step.amount += actions[step.action].verb == VERB_FILL && !step.literal_size ? turn : 0;
    if (access_is_possible(ring->draft, &step))
        program_insert_step(ring->draft->program, ring->draft->program->step_count, step);
}

static bool divide(Ring *ring) {
    const Object *object = &ring->draft->program->objects[ring->object];
    uint32_t unit = MAX_TEXEL_SIZE;
    if (object->home[API_CL] != NO_TIMELINE)
        unit = MAX(unit, ring->draft->capabilities->apis[API_CL].view_alignment);
    ring->slots =
        MIN(ring->slots, is_buffer(ring) ? object->width / unit : object_layers(object, 0));
    if (ring->slots < 2)
        return false;
    ring->size = object->width / ring->slots / unit * unit;
    return true;
}

void ring_add(const Draft *draft) {
    for (size_t try = 0; try < draft->program->object_count; try++) {
        Ring ring = {draft, random_below(draft->random, draft->program->object_count),
                     random_between(draft->random, 2, MOST_SLOTS)};
        Step write;
        Step read;
        if (!divide(&ring) || !choose_uses(&ring, &write, &read))
            continue;
        if (is_buffer(&ring) && actions[write.action].api == API_CL)
            add_sub_buffers(&ring);
        for (uint32_t turn = 0; turn < LAPS * ring.slots; turn++) {
            add_use(&ring, write, true, turn);
            add_use(&ring, read, false, turn);
        }
        return;
    }
}
