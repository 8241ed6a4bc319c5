/* Fills that give an object new storage or a new name, while earlier steps may still be using the
 * old (LIFE-1, LIFE-4). Whoever else has the object lets go first, and gets the new one (LIFE-5).
 */
#include "driver/gl/state.h"

#include "program/setup.h"

static GLuint *take_back(Lane *lane, const Step *step) {
    lane_withdraw(lane, step->target.object);
    gl_destroy_image_of(lane, step->target.object);
    gl_enter(lane, step->timeline);
    return gl_name_slot(lane, step->timeline, step->target.object);
}

static void realloc_buffer(Lane *lane, const Operation *operation) {
    Dispatch *dispatch = lane->dispatch;
    const Step *step = &operation->step;
    GLuint *name = take_back(lane, step);
    if (action_recreates(step->action) && !dispatch->failed) {
        call_glDeleteBuffers(dispatch, 1, name);
        *name = gl_new_buffer(dispatch);
    } else {
        call_glBindBuffer(dispatch, GL_COPY_WRITE_BUFFER, *name);
    }
    call_glBufferData(dispatch, GL_COPY_WRITE_BUFFER, step->target.width,
                      lane_staged(lane, operation), GL_DYNAMIC_COPY);
    lane_share_anew(lane, step->target.object);
}

static GLuint new_mutable_sibling(Dispatch *dispatch, EGLImage image) {
    GLuint sibling = gl_new_texture(dispatch);
    call_glEGLImageTargetTexture2DOES(dispatch, GL_TEXTURE_2D, image);
    return sibling;
}

static void realloc_image(Lane *lane, const Operation *operation) {
    Dispatch *dispatch = lane->dispatch;
    const Step *step = &operation->step;
    const Object *object = lane_object(lane, step->target);
    GlFormat format = gl_format(object->format);
    GLuint *name = take_back(lane, step);
    bool recreates = action_recreates(step->action) && !dispatch->failed;
    if (recreates) {
        call_glDeleteTextures(dispatch, 1, name);
        *name = gl_create_image(dispatch, object, object_setup(lane->program, object));
    } else {
        call_glBindTexture(dispatch, GL_TEXTURE_2D, *name);
        call_glTexImage2D(dispatch, GL_TEXTURE_2D, 0, (GLint)format.internal,
                          (GLsizei)object->width, (GLsizei)object->height, 0, format.format,
                          format.type, lane_staged(lane, operation));
    }
    if (step->action == GL_RETARGET_IMAGE && recreates)
        gl_add_siblings(lane, step->target.object, gl_image_of(lane, step->target.object),
                        new_mutable_sibling);
    lane_share_anew(lane, step->target.object);
    gl_enter(lane, step->timeline);
    /* Making an EGLImage may discard the texels (IMG-2). */
    if (recreates || lane->gl->objects[step->target.object].image)
        gl_upload(dispatch, (GlImage){*name, SHAPE_2D}, step->target, format,
                  lane_staged(lane, operation));
}

void gl_realloc(Lane *lane, const Operation *operation) {
    uint32_t index = operation->step.target.object;
    const Object *object = &lane->program->objects[index];
    if (!(object->bridges & bridges_with(SHARING_IMMUTABLE))) {
        (object->kind == KIND_BUFFER ? realloc_buffer : realloc_image)(lane, operation);
        return;
    }
    lane_withdraw(lane, index);
    lane_share_anew(lane, index);
    backend_GL.write(lane, index, lane_staged(lane, operation));
}
