/* Sets up out-of-order queues. Their checks may run at once, and OpenCL promises nothing about two
 * commands that write one buffer at once, so each check has a buffer of its own. */
#include "driver/cl/state.h"

#include <stdlib.h>

void cl_attach_out_of_order(Lane *lane, uint8_t index, const uint8_t *log) {
    ClTimeline *timeline = &lane->cl->timelines[index];
    cl_context context = timeline->context->handle;
    cl_command_queue *queue = &timeline->context->out_of_order[lane_rank(lane, index)];
    cl_int status = 0;
    if (!*queue)
        *queue = cl_new_queue(lane->device, context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    timeline->queue = *queue;
    timeline->out_of_order = true;
    for (size_t i = 0; i < lane->plan->count; i++) {
        const Operation *check = &lane->plan->operations[i];
        if (check->step.timeline != index || actions[check->step.action].verb != VERB_CHECK)
            continue;
        ClSlot slot = {.offset = check->offset,
                       .size = region_size(lane->program, check->step.source)};
        slot.buffer = call_clCreateBuffer(lane->dispatch, context, CL_MEM_COPY_HOST_PTR, slot.size,
                                          (void *)(log + slot.offset), &status);
        LIST_ADD(timeline->slots, slot);
    }
}

static int compare_offsets(const void *offset, const void *slot) {
    size_t wanted = *(const size_t *)offset;
    size_t found = ((const ClSlot *)slot)->offset;
    return (wanted > found) - (wanted < found);
}

const ClSlot *cl_slot_at(const ClTimeline *timeline, size_t offset) {
    return bsearch(&offset, timeline->slots.items, timeline->slots.count, sizeof(ClSlot),
                   compare_offsets);
}
