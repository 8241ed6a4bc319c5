/* The calls by which GL reaches one level and layer of an image, which differ with its shape. */
#include "driver/gl/state.h"

GLenum gl_target(ImageShape shape) {
    static const GLenum targets[SHAPE_COUNT] = {
        [SHAPE_2D] = GL_TEXTURE_2D,
        [SHAPE_1D] = GL_TEXTURE_1D,
        [SHAPE_1D_ARRAY] = GL_TEXTURE_1D_ARRAY,
        [SHAPE_2D_ARRAY] = GL_TEXTURE_2D_ARRAY,
        [SHAPE_3D] = GL_TEXTURE_3D,
        [SHAPE_CUBE] = GL_TEXTURE_CUBE_MAP,
        [SHAPE_RECTANGLE] = GL_TEXTURE_RECTANGLE,
        [SHAPE_RENDERBUFFER] = GL_RENDERBUFFER,
        [SHAPE_BUFFER] = GL_TEXTURE_BUFFER,
    };
    return targets[shape];
}

GLenum gl_face_target(GlImage image) {
    return image.shape == SHAPE_CUBE ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLenum)image.layer
                                     : gl_target(image.shape);
}

GlImage gl_image_at(const Lane *lane, uint8_t timeline, Region region) {
    bool sibling = timeline_has_sibling(lane->program, timeline, lane_object(lane, region));
    return (GlImage){
        region.view ? lane->gl->views[region.view - 1] : gl_name(lane, timeline, region.object),
        lane_surface(lane, region).shape, sibling ? 0 : region.level, (GLint)region.layer};
}

GlOrigin gl_origin(GlImage image, Region region) {
    return image.shape == SHAPE_1D_ARRAY
               ? (GlOrigin){(GLint)region.x, image.layer, 0}
               : (GlOrigin){(GLint)region.x, (GLint)region.y, image.layer};
}

GlExtent gl_extent(GlImage image, Region region) {
    GLsizei depth = (GLsizei)region_depth(region);
    return image.shape == SHAPE_1D_ARRAY
               ? (GlExtent){(GLsizei)region.width, depth, 1}
               : (GlExtent){(GLsizei)region.width, (GLsizei)region.height, depth};
}

void gl_bind_image(Dispatch *dispatch, GlImage image) {
    (image.shape == SHAPE_RENDERBUFFER ? call_glBindRenderbuffer : call_glBindTexture)(
        dispatch, gl_target(image.shape), image.name);
}

void gl_attach_image(Dispatch *dispatch, GLenum framebuffer, GlImage image) {
    if (image.shape == SHAPE_RENDERBUFFER)
        call_glFramebufferRenderbuffer(dispatch, framebuffer, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                       image.name);
    else if (shapes[image.shape].has_layers)
        call_glFramebufferTextureLayer(dispatch, framebuffer, GL_COLOR_ATTACHMENT0, image.name,
                                       image.level, image.layer);
    else
        (image.shape == SHAPE_1D ? call_glFramebufferTexture1D : call_glFramebufferTexture2D)(
            dispatch, framebuffer, GL_COLOR_ATTACHMENT0, gl_face_target(image), image.name,
            image.level);
}

void gl_upload(Dispatch *dispatch, GlImage image, Region region, GlFormat format,
               const void *pixels) {
    GLenum target = gl_face_target(image);
    GlOrigin at = gl_origin(image, region);
    GlExtent size = gl_extent(image, region);
    gl_bind_image(dispatch, image);
    if (shape_dimensions(image.shape) == 1)
        call_glTexSubImage1D(dispatch, target, image.level, at.x, size.width, format.format,
                             format.type, pixels);
    else if (shape_dimensions(image.shape) == 2)
        call_glTexSubImage2D(dispatch, target, image.level, at.x, at.y, size.width, size.height,
                             format.format, format.type, pixels);
    else
        call_glTexSubImage3D(dispatch, target, image.level, at.x, at.y, at.z, size.width,
                             size.height, size.depth, format.format, format.type, pixels);
}

void gl_upload_by_name(Dispatch *dispatch, GlImage image, Region region, GlFormat format,
                       const void *pixels) {
    GlOrigin at = gl_origin(image, region);
    GlExtent size = gl_extent(image, region);
    if (shape_dimensions(image.shape) == 1)
        call_glTextureSubImage1D(dispatch, image.name, image.level, at.x, size.width, format.format,
                                 format.type, pixels);
    else if (shape_dimensions(image.shape) == 2)
        call_glTextureSubImage2D(dispatch, image.name, image.level, at.x, at.y, size.width,
                                 size.height, format.format, format.type, pixels);
    else
        call_glTextureSubImage3D(dispatch, image.name, image.level, at.x, at.y, at.z, size.width,
                                 size.height, size.depth, format.format, format.type, pixels);
}

void gl_copy_tex(Dispatch *dispatch, GlImage image, Region to, Region from) {
    GLenum target = gl_face_target(image);
    GlOrigin at = gl_origin(image, to);
    gl_bind_image(dispatch, image);
    if (shape_dimensions(image.shape) == 1)
        call_glCopyTexSubImage1D(dispatch, target, image.level, at.x, (GLint)from.x, (GLint)from.y,
                                 (GLsizei)from.width);
    else if (shape_dimensions(image.shape) == 2)
        call_glCopyTexSubImage2D(dispatch, target, image.level, at.x, at.y, RECTANGLE(from));
    else
        call_glCopyTexSubImage3D(dispatch, target, image.level, at.x, at.y, at.z, RECTANGLE(from));
}
