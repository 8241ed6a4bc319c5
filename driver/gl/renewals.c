/* Fills that give an object new storage or a new name, while earlier steps may still be using the
 * old (LIFE-1, LIFE-4). */
#include "driver/gl/state.h"

static GLuint *name_at(Lane *lane, const Step *step) {
    gl_enter(lane, step->timeline);
    return &lane->gl->objects[step->target.object]
                .names[lane->program->timelines[step->timeline].context];
}

void gl_renew_buffer(Lane *lane, const Operation *operation) {
    Door *door = lane->door;
    const Step *step = &operation->step;
    GLuint *name = name_at(lane, step);
    if (step->action == GL_RECREATE_BUFFER && !door->failed) {
        door_glDeleteBuffers(door, 1, name);
        *name = gl_new_buffer(door);
    } else {
        door_glBindBuffer(door, GL_COPY_WRITE_BUFFER, *name);
    }
    door_glBufferData(door, GL_COPY_WRITE_BUFFER, step->target.width, lane_staged(lane, operation),
                      GL_DYNAMIC_COPY);
}

void gl_renew_image(Lane *lane, const Operation *operation) {
    Door *door = lane->door;
    const Step *step = &operation->step;
    const Object *object = lane_object(lane, step->target);
    GlFormat format = gl_format(object->format);
    GLuint *name = name_at(lane, step);
    if (step->action == GL_RECREATE_IMAGE && !door->failed) {
        door_glDeleteTextures(door, 1, name);
        *name = gl_create_image(door, object);
        gl_upload(door, (GlImage){*name, SHAPE_2D}, step->target, format,
                  lane_staged(lane, operation));
        return;
    }
    door_glBindTexture(door, GL_TEXTURE_2D, *name);
    door_glTexImage2D(door, GL_TEXTURE_2D, 0, (GLint)format.internal, (GLsizei)object->width,
                      (GLsizei)object->height, 0, format.format, format.type,
                      lane_staged(lane, operation));
}
