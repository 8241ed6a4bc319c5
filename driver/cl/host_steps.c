/* OpenCL steps that bring bytes to the host or take them from a mapping. */
#include "driver/cl/state.h"
#include "driver/script.h"

void cl_read(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    ClCommand command = cl_command_begin(lane, operation);
    cl_mem source = *cl_memory_of(lane, step->source);
    Region from = cl_located(lane, step->source);
    uint8_t *bytes = host_log_claim(&command.timeline->host_log, operation);
    if (step->action == CL_READ_BUFFER) {
        door_clEnqueueReadBuffer(QUEUE(command), source, CL_FALSE, from.x, from.width, bytes,
                                 WAIT_LIST(command));
    } else if (step->action == CL_READ_RECT) {
        from = cl_as_rectangle(from);
        door_clEnqueueReadBufferRect(QUEUE(command), source, CL_FALSE, ORIGIN(from),
                                     ORIGIN((Region){0}), EXTENT(from), from.pitch, 0, 0, 0, bytes,
                                     WAIT_LIST(command));
    } else {
        door_clEnqueueReadImage(QUEUE(command), source, CL_FALSE, ORIGIN(from), EXTENT(from), 0, 0,
                                bytes, WAIT_LIST(command));
    }
    cl_command_end(&command);
}

static void copy_rows(Door *door, uint8_t *target, size_t target_pitch, const uint8_t *source,
                      size_t source_pitch, Rows rows) {
    if (door->script) {
        script_line(door, "copy_rows($p, $w, $p, $w, $w, $w);", target, target_pitch, source,
                    source_pitch, rows.size, rows.count);
        return;
    }
    for (size_t row = 0; row < rows.count; row++)
        memcpy(target + row * target_pitch, source + row * source_pitch, rows.size);
}

static uint8_t *map(Lane *lane, const Step *step, ClCommand command, size_t *pitch) {
    Region region = cl_located(lane, step_subject(step));
    cl_mem object = *cl_memory_of(lane, step_subject(step));
    bool invalidates = step->action == CL_REFILL_BUFFER || step->action == CL_REFILL_IMAGE;
    cl_map_flags flags = invalidates             ? CL_MAP_WRITE_INVALIDATE_REGION
                         : step_has_target(step) ? CL_MAP_WRITE
                                                 : CL_MAP_READ;
    size_t layer_pitch = 0;
    cl_int status = 0;
    command.event = NULL;
    if (lane_surface(lane, step_subject(step)).kind == KIND_BUFFER)
        return door_clEnqueueMapBuffer(QUEUE(command), object, CL_TRUE, flags, region.x,
                                       region.width, WAIT_LIST(command), &status);
    return door_clEnqueueMapImage(QUEUE(command), object, CL_TRUE, flags, ORIGIN(region),
                                  EXTENT(region), pitch, &layer_pitch, WAIT_LIST(command), &status);
}

/* The map takes the step's wait list, and the unmap gives its event. */
void cl_use_mapping(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    ClCommand command = cl_command_begin(lane, operation);
    Rows rows = region_rows(lane->program, step_subject(step));
    size_t pitch = 0;
    uint8_t *mapped = map(lane, step, command, &pitch);
    cl_command_end(&command);
    if (!mapped)
        return;
    if (!lane->door->script && rows.count > 1 && pitch < rows.size)
        door_fail(lane->door, "clEnqueueMapImage", "the row pitch is less than a row", NULL);
    else if (step_has_target(step))
        copy_rows(lane->door, mapped, pitch, lane_staged(lane, operation), rows.size, rows);
    else
        copy_rows(lane->door, host_log_claim(&command.timeline->host_log, operation), rows.size,
                  mapped, pitch, rows);
    door_clEnqueueUnmapMemObject(QUEUE(command), *cl_memory_of(lane, step_subject(step)), mapped,
                                 WAIT_LIST(command));
}
