/* Makes GL's images and views, and writes and reads all levels and layers of an image. */
#include "driver/gl/state.h"

static bool has(unsigned setup, ObjectSetup way) {
    return setup >> way & 1U;
}

static void set_parameter(Dispatch *dispatch, GlImage image, unsigned setup, GLenum key,
                          GLint value) {
    if (has(setup, SETUP_BY_NAME))
        call_glTextureParameteri(dispatch, image.name, key, value);
    else
        call_glTexParameteri(dispatch, gl_target(image.shape), key, value);
}

/* With the default filters an integer texture is incomplete. Levels above the first can be attached
 * and exported only if the texture is complete with them. */
static void make_complete(Dispatch *dispatch, GlImage image, unsigned setup, unsigned last_level) {
    set_parameter(dispatch, image, setup, GL_TEXTURE_MIN_FILTER,
                  last_level ? GL_NEAREST_MIPMAP_NEAREST : GL_NEAREST);
    set_parameter(dispatch, image, setup, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

static GlImage new_texture(Dispatch *dispatch, ImageShape shape) {
    GlImage image = {0, shape};
    call_glGenTextures(dispatch, 1, &image.name);
    gl_bind_image(dispatch, image);
    return image;
}

GLuint gl_new_texture(Dispatch *dispatch) {
    GlImage image = new_texture(dispatch, SHAPE_2D);
    make_complete(dispatch, image, 0, 0);
    return image.name;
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

/* A mutable texture is complete with the default last level only if it has every level. */
static void set_parameters(Dispatch *dispatch, const Object *object, GlImage image,
                           unsigned setup) {
    const Layout *layout = &object->layout;
    bool has_defaults = has(setup, SETUP_DEFAULT_PARAMETERS);
    if (!has_defaults)
        make_complete(dispatch, image, setup, layout->last_level);
    if (layout->is_mutable && shapes[image.shape].has_levels &&
        !(has_defaults && layout->last_level + 1U == object_most_levels(object)))
        set_parameter(dispatch, image, setup, GL_TEXTURE_MAX_LEVEL, layout->last_level);
}

static void give_mutable_storage(Dispatch *dispatch, const Object *object, unsigned setup) {
    ImageShape shape = object->layout.shape;
    GLint last = object->layout.last_level;
    for (GLint i = 0; i <= last; i++)
        for (GLint face = 0; face < faces_of(shape); face++)
            specify(dispatch, object,
                    (GlImage){0, shape, has(setup, SETUP_LEVELS_REVERSED) ? last - i : i, face});
}

static void give_immutable_storage(Dispatch *dispatch, const Object *object, GlImage image,
                                   bool by_name) {
    GLuint which = by_name ? image.name : gl_target(image.shape);
    GLenum internal = gl_format(object->format).internal;
    GLsizei levels = object->layout.last_level + 1;
    GlExtent size = extent_of(object, 0);
    if (shape_dimensions(image.shape) == 1)
        (by_name ? call_glTextureStorage1D : call_glTexStorage1D)(dispatch, which, levels, internal,
                                                                  size.width);
    else if (shape_dimensions(image.shape) == 2)
        (by_name ? call_glTextureStorage2D : call_glTexStorage2D)(dispatch, which, levels, internal,
                                                                  size.width, size.height);
    else
        (by_name ? call_glTextureStorage3D : call_glTexStorage3D)(
            dispatch, which, levels, internal, size.width, size.height, size.depth);
}

GLuint gl_create_image(Dispatch *dispatch, const Object *object, unsigned setup) {
    GlImage image = {0, object->layout.shape};
    if (image.shape == SHAPE_RENDERBUFFER) {
        call_glGenRenderbuffers(dispatch, 1, &image.name);
        gl_bind_image(dispatch, image);
        call_glRenderbufferStorage(dispatch, GL_RENDERBUFFER, gl_format(object->format).internal,
                                   (GLsizei)object->width, (GLsizei)object->height);
        return image.name;
    }
    if (has(setup, SETUP_BY_NAME))
        call_glCreateTextures(dispatch, gl_target(image.shape), 1, &image.name);
    else
        image = new_texture(dispatch, image.shape);
    if (!has(setup, SETUP_PARAMETERS_LAST))
        set_parameters(dispatch, object, image, setup);
    if (object->layout.is_mutable)
        give_mutable_storage(dispatch, object, setup);
    else
        give_immutable_storage(dispatch, object, image, has(setup, SETUP_BY_NAME));
    if (has(setup, SETUP_PARAMETERS_LAST))
        set_parameters(dispatch, object, image, setup);
    return image.name;
}

void gl_create_view(Lane *lane, size_t index) {
    Dispatch *dispatch = lane->dispatch;
    const View *view = &lane->program->views[index];
    GLuint under = gl_enter_home(lane, view->of.object);
    GLuint *name = &lane->gl->views[index];
    ImageShape shape = lane_surface(lane, view_whole(lane->program, index)).shape;
    GLenum target = gl_target(shape);
    GLenum internal = gl_format(view->format).internal;
    call_glGenTextures(dispatch, 1, name);
    if (view->kind == VIEW_TEXTURE)
        call_glTextureView(dispatch, *name, target, under, internal, view->of.level, 1,
                           view->of.layer, 1);
    call_glBindTexture(dispatch, target, *name);
    if (view->kind == VIEW_TEXTURE)
        make_complete(dispatch, (GlImage){*name, shape}, 0, 0);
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
    return (GlImage){gl_create_image(lane->dispatch, &like, 0), SHAPE_2D};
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
