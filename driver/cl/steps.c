/* Issues OpenCL steps. None blocks unless the step says so. */
#include "driver/cl/state.h"

/* A step's operands. A check's target is the log. */
typedef struct {
    ClCommand command;
    Region from, to;
    cl_mem source, target;
    size_t target_offset;
} Operands;

Region cl_located(const Lane *lane, Region region) {
    if (lane_object(lane, region)->layout.shape == SHAPE_1D_ARRAY) {
        region.y = region.layer;
        region.height = region_depth(region);
        region.layer = region.more_layers = 0;
    }
    return subresource_locate(lane->program, region, API_CL);
}

static Operands begin(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    Operands operands = {cl_command_begin(lane, operation), cl_located(lane, step->source),
                         cl_located(lane, step->target)};
    if (step_has_source(step))
        operands.source = *cl_memory_of(lane, step->source);
    operands.target =
        step_has_target(step) ? *cl_memory_of(lane, step->target) : operands.command.timeline->log;
    operands.target_offset = step_has_target(step) ? step->target.x : operation->offset;
    if (!step_has_target(step) && operands.command.timeline->out_of_order) {
        operands.target = cl_slot_at(operands.command.timeline, operation->offset)->buffer;
        operands.target_offset = 0;
    }
    return operands;
}

static void write_buffer(Lane *lane, const Operation *operation) {
    Operands o = begin(lane, operation);
    call_clEnqueueWriteBuffer(QUEUE(o.command), o.target, CL_FALSE, o.to.x, o.to.width,
                              lane_staged(lane, operation), WAIT_LIST(o.command));
    cl_command_end(&o.command);
}

static void fill_buffer(Lane *lane, const Operation *operation) {
    Operands o = begin(lane, operation);
    call_clEnqueueFillBuffer(QUEUE(o.command), o.target, lane_staged(lane, operation),
                             operation->step.element, o.to.x, o.to.width, WAIT_LIST(o.command));
    cl_command_end(&o.command);
}

static void write_image(Lane *lane, const Operation *operation) {
    Operands o = begin(lane, operation);
    call_clEnqueueWriteImage(QUEUE(o.command), o.target, CL_FALSE, ORIGIN(o.to), EXTENT(o.to), 0, 0,
                             lane_staged(lane, operation), WAIT_LIST(o.command));
    cl_command_end(&o.command);
}

/* Earlier commands may still be using the old object (LIFE-8). */
void cl_recreate(Lane *lane, const Operation *operation) {
    uint32_t object = operation->step.target.object;
    if (lane->dispatch->failed)
        return;
    call_clReleaseMemObject(lane->dispatch, lane->cl->objects[object]);
    backend_CL.create(lane, object);
    (operation->step.action == CL_RECREATE_BUFFER ? write_buffer : write_image)(lane, operation);
}

static void fill_image(Lane *lane, const Operation *operation) {
    Operands o = begin(lane, operation);
    Color color = format_color(step_format(lane->program, &operation->step),
                               lane_staged(lane, operation), operation->step.excess);
    call_clEnqueueFillImage(QUEUE(o.command), o.target, &color, ORIGIN(o.to), EXTENT(o.to),
                            WAIT_LIST(o.command));
    cl_command_end(&o.command);
}

static void copy_buffer(Lane *lane, const Operation *operation) {
    Operands o = begin(lane, operation);
    call_clEnqueueCopyBuffer(QUEUE(o.command), o.source, o.target, o.from.x, o.target_offset,
                             o.from.width, WAIT_LIST(o.command));
    cl_command_end(&o.command);
}

Region cl_as_rectangle(Region range) {
    if (range.pitch && !region_wraps(range)) {
        range.layer = range.layer_pitch ? range.x / range.layer_pitch : 0;
        range.x -= range.layer * range.layer_pitch;
        range.y = range.x / range.pitch;
        range.x %= range.pitch;
    }
    range.layer_pitch = range.layer_pitch == range.pitch * range.height ? 0 : range.layer_pitch;
    range.pitch = range.pitch == range.width ? 0 : range.pitch;
    return range;
}

static void write_rectangle(Lane *lane, const Operation *operation) {
    Operands o = begin(lane, operation);
    Region to = cl_as_rectangle(o.to);
    call_clEnqueueWriteBufferRect(QUEUE(o.command), o.target, CL_FALSE, ORIGIN(to),
                                  ORIGIN((Region){0}), EXTENT(to), to.pitch, to.layer_pitch, 0, 0,
                                  lane_staged(lane, operation), WAIT_LIST(o.command));
    cl_command_end(&o.command);
}

static void copy_rectangle(Lane *lane, const Operation *operation) {
    Operands o = begin(lane, operation);
    Region from = cl_as_rectangle(o.from);
    Region to = cl_as_rectangle(o.to);
    /* OpenCL 1.2's test for overlap needs each row to lie within the pitch, even a single one. */
    if (from.object == to.object && from.height == 1)
        from.pitch = to.pitch = MAX(from.x, to.x) + to.width;
    call_clEnqueueCopyBufferRect(QUEUE(o.command), o.source, o.target, ORIGIN(from), ORIGIN(to),
                                 EXTENT(to), from.pitch, from.layer_pitch, to.pitch, to.layer_pitch,
                                 WAIT_LIST(o.command));
    cl_command_end(&o.command);
}

static void copy_image(Lane *lane, const Operation *operation) {
    Operands o = begin(lane, operation);
    call_clEnqueueCopyImage(QUEUE(o.command), o.source, o.target, ORIGIN(o.from), ORIGIN(o.to),
                            EXTENT(o.to), WAIT_LIST(o.command));
    cl_command_end(&o.command);
}

static void unpack(Lane *lane, const Operation *operation) {
    Operands o = begin(lane, operation);
    call_clEnqueueCopyBufferToImage(QUEUE(o.command), o.source, o.target, o.from.x, ORIGIN(o.to),
                                    EXTENT(o.to), WAIT_LIST(o.command));
    cl_command_end(&o.command);
}

static void pack(Lane *lane, const Operation *operation) {
    Operands o = begin(lane, operation);
    call_clEnqueueCopyImageToBuffer(QUEUE(o.command), o.source, o.target, ORIGIN(o.from),
                                    EXTENT(o.from), o.target_offset, WAIT_LIST(o.command));
    cl_command_end(&o.command);
}

static void flush(Lane *lane, const Operation *operation) {
    call_clFlush(lane->dispatch, lane->cl->timelines[operation->step.timeline].queue);
}

static void finish(Lane *lane, const Operation *operation) {
    call_clFinish(lane->dispatch, lane->cl->timelines[operation->step.timeline].queue);
}

StepFn *const cl_step_fns[ACTION_COUNT] = {
    [CL_WRITE_BUFFER] = write_buffer,
    [CL_FILL_BUFFER] = fill_buffer,
    [CL_WRITE_IMAGE] = write_image,
    [CL_FILL_IMAGE] = fill_image,
    [CL_COPY_BUFFER] = copy_buffer,
    [CL_WRITE_RECT] = write_rectangle,
    [CL_COPY_RECT] = copy_rectangle,
    [CL_COPY_IMAGE] = copy_image,
    [CL_UNPACK] = unpack,
    [CL_PACK] = pack,
    [CL_LAUNCH_BUFFER] = cl_launch,
    [CL_LAUNCH_IMAGE] = cl_launch,
    [CL_LAUNCH_WITH_NEXT] = cl_launch,
    [CL_LAUNCH_READ_WRITE] = cl_launch,
    [CL_SAMPLE] = cl_launch,
    [CL_CHECK_BUFFER] = copy_buffer,
    [CL_CHECK_IMAGE] = pack,
    [CL_READ_BUFFER] = cl_read,
    [CL_READ_RECT] = cl_read,
    [CL_READ_IMAGE] = cl_read,
    [CL_FILL_MAPPED_BUFFER] = cl_use_mapping,
    [CL_FILL_MAPPED_IMAGE] = cl_use_mapping,
    [CL_REFILL_BUFFER] = cl_use_mapping,
    [CL_REFILL_IMAGE] = cl_use_mapping,
    [CL_CHECK_MAPPED_BUFFER] = cl_use_mapping,
    [CL_CHECK_MAPPED_IMAGE] = cl_use_mapping,
    [CL_SIGNAL_MARKER] = cl_signal,
    [CL_SIGNAL_EVENT] = cl_signal,
    [CL_WAIT_BARRIER] = cl_wait,
    [CL_WAIT_LIST] = cl_wait,
    [CL_WAIT_HOST] = cl_wait,
    [CL_BARRIER] = cl_barrier,
    [CL_FLUSH] = flush,
    [CL_FINISH] = finish,
    [CL_STALL] = cl_stall,
    [CL_STALL_WAIT] = cl_stall,
};
