/* Makes GL's images and views, and writes and reads all levels and layers of an image. */
#include "driver/gl/state.h"

/* With the default filters an integer texture is incomplete. Levels above the first can be attached
 * and exported only if the texture is complete with them. */
static void make_complete(Dispatch *dispatch, GLenum target, unsigned last_level) {
    call_glTexParameteri(dispatch, target, GL_TEXTURE_MIN_FILTER,
                         last_level ? GL_NEAREST_MIPMAP_NEAREST : GL_NEAREST);
    call_glTexParameteri(dispatch, target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

static GLuint new_texture(Dispatch *dispatch, ImageShape shape, unsigned last_level) {
    GLuint texture = 0;
    call_glGenTextures(dispatch, 1, &texture);
    call_glBindTexture(dispatch, gl_target(shape), texture);
    make_complete(dispatch, gl_target(shape), last_level);
    return texture;
}

GLuint gl_new_texture(Dispatch *dispatch) {
    return new_texture(dispatch, SHAPE_2D, 0);
}

static GlExtent extent_of(const Object *object, unsigned level) {
    GLsizei layers = (GLsizei)object_layers(object, level);
    GLsizei height = (GLsizei)MAX(object->height >> level, 1);
    return (GlExtent){(GLsizei)MAX(object->width >> level, 1),
                      object->layout.shape == SHAPE_1D_ARRAY ? layers : height, layers};
}

static void specify(Dispatch *dispatch, const Object *object, GlImage image) {
    GlFormat format = gl_format(object->format);
    GLint internal = (GLint)format.internal;
    GLenum target = gl_face_target(image);
    GlExtent size = extent_of(object, (unsigned)image.level);
    if (shape_dimensions(image.shape) == 1)
        call_glTexImage1D(dispatch, target, image.level, internal, size.width, 0, format.format,
                          format.type, NULL);
    else if (shape_dimensions(image.shape) == 2)
        call_glTexImage2D(dispatch, target, image.level, internal, size.width, size.height, 0,
                          format.format, format.type, NULL);
    else
        call_glTexImage3D(dispatch, target, image.level, internal, size.width, size.height,
                          size.depth, 0, format.format, format.type, NULL);
}

static GLint faces_of(ImageShape shape) {
    return shape == SHAPE_CUBE ? CUBE_FACES : 1;
}

static void give_mutable_storage(Dispatch *dispatch, const Object *object) {
    ImageShape shape = object->layout.shape;
    if (shapes[shape].has_levels)
        call_glTexParameteri(dispatch, gl_target(shape), GL_TEXTURE_MAX_LEVEL,
                             object->layout.last_level);
    for (GLint level = 0; level <= object->layout.last_level; level++)
        for (GLint face = 0; face < faces_of(shape); face++)
            specify(dispatch, object, (GlImage){0, shape, level, face});
}

GLuint gl_create_image(Dispatch *dispatch, const Object *object) {
    ImageShape shape = object->layout.shape;
    GLenum target = gl_target(shape);
    GLenum internal = gl_format(object->format).internal;
    GLsizei levels = object->layout.last_level + 1;
    GlExtent size = extent_of(object, 0);
    GLuint name = 0;
    if (shape == SHAPE_RENDERBUFFER) {
        call_glGenRenderbuffers(dispatch, 1, &name);
        call_glBindRenderbuffer(dispatch, target, name);
        call_glRenderbufferStorage(dispatch, target, internal, size.width, size.height);
        return name;
    }
    name = new_texture(dispatch, shape, object->layout.last_level);
    if (object->layout.is_mutable)
        give_mutable_storage(dispatch, object);
    else if (shape_dimensions(shape) == 1)
        call_glTexStorage1D(dispatch, target, levels, internal, size.width);
    else if (shape_dimensions(shape) == 2)
        call_glTexStorage2D(dispatch, target, levels, internal, size.width, size.height);
    else
        call_glTexStorage3D(dispatch, target, levels, internal, size.width, size.height,
                            size.depth);
    return name;
}

void gl_create_view(Lane *lane, size_t index) {
    Dispatch *dispatch = lane->dispatch;
    const View *view = &lane->program->views[index];
    GLuint under = gl_enter_home(lane, view->of.object);
    GLuint *name = &lane->gl->views[index];
    GLenum target = gl_target(lane_surface(lane, view_whole(lane->program, index)).shape);
    GLenum internal = gl_format(view->format).internal;
    call_glGenTextures(dispatch, 1, name);
    if (view->kind == VIEW_TEXTURE)
        call_glTextureView(dispatch, *name, target, under, internal, view->of.level, 1,
                           view->of.layer, 1);
    call_glBindTexture(dispatch, target, *name);
    if (view->kind == VIEW_TEXTURE)
        make_complete(dispatch, target, 0);
    else
        call_glTexBufferRange(dispatch, target, internal, under, view->of.x, view->of.width);
}

static GlImage image_at_home(const Lane *lane, Region region) {
    return gl_image_at(lane, lane_object(lane, region)->home[API_GL], region);
}

/* A renderbuffer takes and gives pixels through a 2D texture like it. */
static GlImage new_stand_in(const Lane *lane, Region surface) {
    Object like = *lane_object(lane, surface);
    like.layout = (Layout){0};
    like.width = surface.width;
    like.height = surface.height;
    return (GlImage){gl_create_image(lane->dispatch, &like), SHAPE_2D};
}

GlImage gl_copy_to_staging(const Lane *lane, Region surface) {
    GlImage copy = new_stand_in(lane, surface);
    gl_copy_image(lane, image_at_home(lane, surface), surface, copy, surface);
    return copy;
}

void gl_write_image(const Lane *lane, uint32_t index, const uint8_t *bytes) {
    Dispatch *dispatch = lane->dispatch;
    const Object *object = &lane->program->objects[index];
    bool indirect = object->layout.shape == SHAPE_RENDERBUFFER;
    for (size_t offset = 0; offset < object_size(object);) {
        Region region = region_around(lane->program, index, offset);
        GlImage image = indirect ? new_stand_in(lane, region) : image_at_home(lane, region);
        gl_upload(dispatch, image, region, gl_format(object->format), bytes + offset);
        if (indirect) {
            gl_copy_image(lane, image, region, image_at_home(lane, region), region);
            call_glDeleteTextures(dispatch, 1, &image.name);
        }
        offset += region_size(lane->program, region);
    }
}

void gl_read_attached(const Lane *lane, uint32_t index, uint8_t *bytes) {
    const Object *object = &lane->program->objects[index];
    GlFormat format = gl_format(object->format);
    for (size_t offset = 0; offset < object_size(object);) {
        Region region = region_around(lane->program, index, offset);
        gl_attach_image(lane->dispatch, GL_READ_FRAMEBUFFER, image_at_home(lane, region));
        call_glReadPixels(lane->dispatch, RECTANGLE(region), format.format, format.type,
                          bytes + offset);
        offset += region_size(lane->program, region);
    }
}

void gl_read_levels(const Lane *lane, uint32_t index, uint8_t *bytes) {
    Dispatch *dispatch = lane->dispatch;
    const Object *object = &lane->program->objects[index];
    GlFormat format = gl_format(object->format);
    GlImage image = image_at_home(lane, region_whole(lane->program, index));
    bool indirect = image.shape == SHAPE_RENDERBUFFER;
    if (indirect)
        image = gl_copy_to_staging(lane, region_whole(lane->program, index));
    gl_bind_image(dispatch, image);
    for (image.level = 0; image.level <= object->layout.last_level; image.level++) {
        for (image.layer = 0; image.layer < faces_of(image.shape); image.layer++) {
            Region part = {index, .layer = (uint32_t)image.layer, .level = (uint8_t)image.level};
            call_glGetTexImage(dispatch, gl_face_target(image), image.level, format.format,
                               format.type, bytes + lane_surface(lane, part).start);
        }
    }
    if (indirect)
        call_glDeleteTextures(dispatch, 1, &image.name);
}
