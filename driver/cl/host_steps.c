/* OpenCL steps that bring bytes to the host or take them from a mapping. */
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"

void cl_read(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    ClCommand command = cl_command_begin(lane, operation);
    cl_mem source = *cl_memory_of(lane, step->source);
    Region from = cl_located(lane, step->source);
    uint8_t *bytes = host_log_claim(&command.timeline->host_log, operation);
    if (step->action == CL_READ_BUFFER) {
        call_clEnqueueReadBuffer(QUEUE(command), source, CL_FALSE, from.x, from.width, bytes,
                                 WAIT_LIST(command));
    } else if (step->action == CL_READ_RECT) {
        from = cl_as_rectangle(from);
        call_clEnqueueReadBufferRect(QUEUE(command), source, CL_FALSE, ORIGIN(from),
                                     ORIGIN((Region){0}), EXTENT(from), from.pitch,
                                     from.layer_pitch, 0, 0, bytes, WAIT_LIST(command));
    } else {
        call_clEnqueueReadImage(QUEUE(command), source, CL_FALSE, ORIGIN(from), EXTENT(from), 0, 0,
                                bytes, WAIT_LIST(command));
    }
    cl_command_end(&command);
}

typedef struct {
    uint8_t *bytes;
    size_t pitch, layer_pitch;
} HostRows;

static void copy_rows(Dispatch *dispatch, HostRows to, HostRows from, Rows rows) {
    size_t layers = rows.count / rows.height;
    if (dispatch->script && layers > 1) {
        script_line(dispatch,
                    "for (size_t z = 0; z < $w; z++) "
                    "copy_rows($p + z * $w, $w, $p + z * $w, $w, $w, $w);",
                    layers, to.bytes, to.layer_pitch, to.pitch, from.bytes, from.layer_pitch,
                    from.pitch, rows.size, rows.height);
        return;
    }
    for (size_t z = 0; z < layers; z++)
        dispatch_copy_rows(dispatch, to.bytes + z * to.layer_pitch, to.pitch,
                           from.bytes + z * from.layer_pitch, from.pitch, rows.size, rows.height);
}

/* NULL if they have room for the rows. */
static const char *fault_in_pitches(HostRows mapped, Rows rows) {
    if (rows.height > 1 && mapped.pitch < rows.size)
        return "the row pitch is less than a row";
    if (rows.count > rows.height &&
        mapped.layer_pitch < (rows.height - 1) * mapped.pitch + rows.size)
        return "the slice pitch is less than a slice";
    return NULL;
}

static uint8_t *map(Lane *lane, const Step *step, ClCommand command, HostRows *mapped) {
    Region region = cl_located(lane, step_subject(step));
    cl_mem object = *cl_memory_of(lane, step_subject(step));
    bool invalidates = step->action == CL_REFILL_BUFFER || step->action == CL_REFILL_IMAGE;
    cl_map_flags flags = invalidates             ? CL_MAP_WRITE_INVALIDATE_REGION
                         : step_has_target(step) ? CL_MAP_WRITE
                                                 : CL_MAP_READ;
    cl_int status = 0;
    command.event = NULL;
    if (lane_surface(lane, step_subject(step)).kind == KIND_BUFFER)
        return call_clEnqueueMapBuffer(QUEUE(command), object, CL_TRUE, flags, region.x,
                                       region.width, WAIT_LIST(command), &status);
    return call_clEnqueueMapImage(QUEUE(command), object, CL_TRUE, flags, ORIGIN(region),
                                  EXTENT(region), &mapped->pitch, &mapped->layer_pitch,
                                  WAIT_LIST(command), &status);
}

/* The map takes the step's wait list, and the unmap gives its event. */
void cl_use_mapping(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    ClCommand command = cl_command_begin(lane, operation);
    Rows rows = region_rows(lane->program, step_subject(step));
    HostRows mapped = {0};
    mapped.bytes = map(lane, step, command, &mapped);
    cl_command_end(&command);
    if (!mapped.bytes)
        return;
    HostRows packed = {.pitch = rows.size, .layer_pitch = rows.size * rows.height};
    if (!lane->dispatch->script && fault_in_pitches(mapped, rows)) {
        dispatch_fail(lane->dispatch, "clEnqueueMapImage", fault_in_pitches(mapped, rows), NULL);
    } else if (step_has_target(step)) {
        packed.bytes = (uint8_t *)lane_staged(lane, operation);
        copy_rows(lane->dispatch, mapped, packed, rows);
    } else {
        packed.bytes = host_log_claim(&command.timeline->host_log, operation);
        copy_rows(lane->dispatch, packed, mapped, rows);
    }
    call_clEnqueueUnmapMemObject(QUEUE(command), *cl_memory_of(lane, step_subject(step)),
                                 mapped.bytes, WAIT_LIST(command));
}
