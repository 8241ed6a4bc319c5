/* GL steps that map a buffer for their own length (GL-11), or read into the host's memory. */
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"

static uint8_t *map(Lane *lane, const Step *step, GLenum binding, Region range, GLbitfield access) {
    gl_enter(lane, step->timeline);
    call_glBindBuffer(lane->dispatch, binding, gl_name(lane, step->timeline, range.object));
    return call_glMapBufferRange(lane->dispatch, binding, range.x, range.width, access);
}

static void write_target(Lane *lane, const Step *step, const uint8_t *bytes) {
    static const GLbitfield hints[ACTION_COUNT] = {
        [GL_REFILL_RANGE] = GL_MAP_INVALIDATE_RANGE_BIT,
        [GL_REFILL_BUFFER] = GL_MAP_INVALIDATE_BUFFER_BIT,
        [GL_FILL_UNSYNCHRONIZED] = GL_MAP_UNSYNCHRONIZED_BIT,
    };
    uint8_t *target =
        map(lane, step, GL_COPY_WRITE_BUFFER, step->target, GL_MAP_WRITE_BIT | hints[step->action]);
    if (target && bytes)
        dispatch_copy(lane->dispatch, target, bytes, step->target.width);
    call_glUnmapBuffer(lane->dispatch, GL_COPY_WRITE_BUFFER);
}

void gl_fill_mapped(Lane *lane, const Operation *operation) {
    write_target(lane, &operation->step, lane_staged(lane, operation));
}

/* The mapping starts before the bytes, since a flush's offset is from there. */
void gl_fill_flushed(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    uint32_t lead = step->target.x - step->target.x / 2;
    Region around = step->target;
    around.x -= lead;
    around.width += lead;
    uint8_t *mapping =
        map(lane, step, GL_COPY_WRITE_BUFFER, around, GL_MAP_WRITE_BIT | GL_MAP_FLUSH_EXPLICIT_BIT);
    if (mapping)
        dispatch_copy(lane->dispatch, mapping + lead, lane_staged(lane, operation),
                      step->target.width);
    call_glFlushMappedBufferRange(lane->dispatch, GL_COPY_WRITE_BUFFER, lead, step->target.width);
    call_glUnmapBuffer(lane->dispatch, GL_COPY_WRITE_BUFFER);
}

void gl_copy_mapped(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    write_target(lane, step, map(lane, step, GL_COPY_READ_BUFFER, step->source, GL_MAP_READ_BIT));
    call_glUnmapBuffer(lane->dispatch, GL_COPY_READ_BUFFER);
}

static uint8_t *room_for(Lane *lane, const Operation *check) {
    return host_log_claim(&lane->gl->host_logs[check->step.timeline], check);
}

void gl_check_mapped(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    const uint8_t *source = map(lane, step, GL_COPY_READ_BUFFER, step->source, GL_MAP_READ_BIT);
    if (source)
        dispatch_copy(lane->dispatch, room_for(lane, operation), source, step->source.width);
    call_glUnmapBuffer(lane->dispatch, GL_COPY_READ_BUFFER);
}

/* A copy in the log tells a wrong read from a wrong buffer. It comes first: a later one could be
 * right after a lost wait, and the read would take the blame. */
void gl_download_buffer(Lane *lane, const Operation *operation) {
    Region from = operation->step.source;
    gl_step_fns[GL_CHECK_BUFFER](lane, operation);
    call_glGetBufferSubData(lane->dispatch, GL_COPY_READ_BUFFER, from.x, from.width,
                            room_for(lane, operation));
}

void gl_download_image(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    GlFormat format = gl_format(step_format(lane->program, step));
    gl_enter(lane, step->timeline);
    gl_attach_image(lane->dispatch, GL_READ_FRAMEBUFFER,
                    gl_image_at(lane, step->timeline, step->source));
    call_glReadPixels(lane->dispatch, RECTANGLE(step->source), format.format, format.type,
                      room_for(lane, operation));
}
