/* Steps that map a buffer for their own length (GL-11). */
#include "base/memory.h"
#include "driver/gl/state.h"
#include "driver/script.h"

#include <string.h>

static uint8_t *map(Lane *lane, const Step *step, GLenum binding, Region range, GLbitfield access) {
    gl_enter(lane, step->timeline);
    door_glBindBuffer(lane->door, binding, gl_name(lane, step->timeline, range.object));
    return door_glMapBufferRange(lane->door, binding, range.x, range.width, access);
}

static void write_target(Lane *lane, const Step *step, const uint8_t *bytes) {
    uint8_t *target = map(lane, step, GL_COPY_WRITE_BUFFER, step->target, GL_MAP_WRITE_BIT);
    if (target && bytes)
        door_copy(lane->door, target, bytes, step->target.width);
    door_glUnmapBuffer(lane->door, GL_COPY_WRITE_BUFFER);
}

void gl_fill_mapped(Lane *lane, const Operation *operation) {
    write_target(lane, &operation->step, lane_staged(lane, operation));
}

void gl_copy_mapped(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    write_target(lane, step, map(lane, step, GL_COPY_READ_BUFFER, step->source, GL_MAP_READ_BIT));
    door_glUnmapBuffer(lane->door, GL_COPY_READ_BUFFER);
}

/* The bytes stay on the host, since writing them to the log could wait for its earlier copies. */
void gl_check_mapped(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    GlLane *gl = lane->gl;
    const uint8_t *source = map(lane, step, GL_COPY_READ_BUFFER, step->source, GL_MAP_READ_BIT);
    if (source)
        LIST_ADD(gl->seen[step->timeline],
                 (GlSeen){operation, door_keep(lane->door, source, step->source.width, "seen")});
    door_glUnmapBuffer(lane->door, GL_COPY_READ_BUFFER);
}

void gl_add_seen(const Lane *lane, uint8_t timeline, size_t offset, size_t size, uint8_t *log) {
    for (size_t i = lane->gl->seen[timeline].count; i-- > 0;) {
        const GlSeen *seen = &lane->gl->seen[timeline].items[i];
        const Operation *check = seen->check;

        if (check->offset < offset)
            return;
        if (check->offset - offset < size)
            door_copy(lane->door, log + (check->offset - offset), seen->bytes,
                      check->step.source.width);
    }
}
