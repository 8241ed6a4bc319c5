/* Follows share groups and EGLImages, and reads and writes GL's objects. */
#include "tests/standins/opencl/standin.h"

#include <stdlib.h>

#define FENCE_NANOSECONDS ((GLuint64)30 * 1000 * 1000 * 1000)

static Map groups, displays; /* by context */
static Map helpers;          /* by group */
static Map images;

typedef struct {
    EGLDisplay display;
    EGLContext context;
} Current;

static EGLContext create_context(EGLDisplay display, EGLConfig config, EGLContext share,
                                 const EGLint *attributes) {
    EGLContext context = REAL(eglCreateContext)(display, config, share, attributes);
    if (context) {
        map_put(&groups, context, share ? group_of_gl(share) : context);
        map_put(&displays, context, display);
    }
    return context;
}

EGLContext group_of_gl(EGLContext context) {
    return map_get(&groups, context);
}

static EGLImage create_image(EGLDisplay display, EGLContext context, EGLenum target,
                             EGLClientBuffer buffer, const EGLAttrib *attributes) {
    EGLImage image = REAL(eglCreateImage)(display, context, target, buffer, attributes);
    if (image && target == EGL_GL_TEXTURE_2D) {
        GlObject *source = malloc(sizeof *source);
        *source = (GlObject){group_of_gl(context), (GLuint)(uintptr_t)buffer, GL_TEXTURE_2D};
        map_put(&images, image, source);
    }
    return image;
}

static EGLBoolean destroy_image(EGLDisplay display, EGLImage image) {
    free(map_take(&images, image));
    return REAL(eglDestroyImage)(display, image);
}

const GlObject *image_source(EGLImage image) {
    return map_get(&images, image);
}

/* Mesa lets desktop GL join a group of ES contexts, so one way of reading serves both. */
static Current enter(EGLContext group) {
    static const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
                                        EGL_NONE};
    Current before = {eglGetCurrentDisplay(), eglGetCurrentContext()};
    EGLDisplay display = map_get(&displays, group);
    if (!map_get(&helpers, group)) {
        EGLenum api = eglQueryAPI();
        eglBindAPI(EGL_OPENGL_API);
        map_put(&helpers, group,
                REAL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, group, attributes));
        eglBindAPI(api);
    }
    if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, map_get(&helpers, group))) {
        error_set(0, "cannot join the share group");
        abort();
    }
    REAL(glPixelStorei)(GL_PACK_ALIGNMENT, 1);
    REAL(glPixelStorei)(GL_UNPACK_ALIGNMENT, 1);
    before.display = before.context ? before.display : display;
    return before;
}

static void leave(Current before) {
    REAL(glFinish)();
    if (REAL(glGetError)()) {
        error_set(0, "a GL object was deleted or changed while it was shared");
        abort();
    }
    eglMakeCurrent(before.display, EGL_NO_SURFACE, EGL_NO_SURFACE, before.context);
}

static size_t get_level(GlObject texture, GLenum name) {
    GLint value = 0;
    REAL(glGetTextureLevelParameteriv)(texture.name, texture.level, name, &value);
    return (size_t)value;
}

/* A 2D texture like the renderbuffer, which the caller deletes. */
static GlObject new_proxy(GlObject renderbuffer, GLint size[2]) {
    GlObject proxy = {renderbuffer.group, .target = GL_TEXTURE_2D};
    GLint format = 0;
    REAL(glGetNamedRenderbufferParameteriv)(renderbuffer.name, GL_RENDERBUFFER_WIDTH, &size[0]);
    REAL(glGetNamedRenderbufferParameteriv)(renderbuffer.name, GL_RENDERBUFFER_HEIGHT, &size[1]);
    REAL(glGetNamedRenderbufferParameteriv)
    (renderbuffer.name, GL_RENDERBUFFER_INTERNAL_FORMAT, &format);
    REAL(glCreateTextures)(GL_TEXTURE_2D, 1, &proxy.name);
    REAL(glTextureStorage2D)(proxy.name, 1, (GLenum)format, size[0], size[1]);
    REAL(glTextureParameteri)(proxy.name, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    REAL(glTextureParameteri)(proxy.name, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return proxy;
}

/* The face of a cube, or -1. */
static GLint face_of(GlObject texture) {
    GLenum face = texture.target - GL_TEXTURE_CUBE_MAP_POSITIVE_X;
    return face < 6 ? (GLint)face : -1;
}

static cl_int describe_texture(GlObject texture, Shape *shape) {
    /* By half the number of channels, or of bytes. */
    static const cl_channel_order orders[] = {CL_R, CL_RG, CL_RGBA};
    static const GLenum normalized[] = {GL_RED, GL_RG, GL_RGBA};
    static const GLenum integer[] = {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGBA_INTEGER};
    static const GLenum with_sign[] = {GL_BYTE, GL_SHORT, GL_INT};
    static const GLenum without_sign[] = {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT};
    static const GLenum floating[] = {0, GL_HALF_FLOAT, GL_FLOAT};
    shape->sides[0] = get_level(texture, GL_TEXTURE_WIDTH);
    shape->sides[1] = get_level(texture, GL_TEXTURE_HEIGHT);
    shape->sides[2] = face_of(texture) < 0 ? get_level(texture, GL_TEXTURE_DEPTH) : 1;
    if (!shape->sides[0])
        return CL_INVALID_GL_OBJECT;
    size_t type = get_level(texture, GL_TEXTURE_RED_TYPE);
    size_t bits = get_level(texture, GL_TEXTURE_RED_SIZE);
    size_t channels = 1 + (get_level(texture, GL_TEXTURE_GREEN_SIZE) != 0) +
                      (get_level(texture, GL_TEXTURE_BLUE_SIZE) != 0) +
                      (get_level(texture, GL_TEXTURE_ALPHA_SIZE) != 0);
    bool is_integer = type == GL_INT || type == GL_UNSIGNED_INT;
    /* That of 8 bits, which the wider ones follow. */
    cl_channel_type first = type == GL_INT                   ? CL_SIGNED_INT8
                            : type == GL_UNSIGNED_INT        ? CL_UNSIGNED_INT8
                            : type == GL_UNSIGNED_NORMALIZED ? CL_UNORM_INT8
                            : type == GL_FLOAT               ? CL_HALF_FLOAT - 1
                                                             : 0;
    if (!first || channels == 3 || bits % 8)
        return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    shape->size = shape->sides[0] * shape->sides[1] * shape->sides[2] * channels * bits / 8;
    shape->format = (cl_image_format){orders[channels / 2], first + (cl_uint)bits / 16};
    shape->gl_format = (is_integer ? integer : normalized)[channels / 2];
    shape->gl_type = (type == GL_FLOAT ? floating
                      : type == GL_INT ? with_sign
                                       : without_sign)[bits / 16];
    if (shape->gl_format == GL_RGBA && bits == 8 && poses_as("bgra")) {
        shape->format.image_channel_order = CL_BGRA;
        shape->gl_format = GL_BGRA;
    }
    return CL_SUCCESS;
}

cl_int storage_describe(GlObject object, Shape *shape) {
    LOCK_TO_END_OF_BLOCK;
    Current before = enter(object.group);
    cl_int status = CL_INVALID_GL_OBJECT;
    if (is_texture(object) && REAL(glIsTexture)(object.name)) {
        status = describe_texture(object, shape);
    } else if (object.target == GL_RENDERBUFFER && REAL(glIsRenderbuffer)(object.name)) {
        GlObject proxy = new_proxy(object, (GLint[2]){0});
        status = describe_texture(proxy, shape);
        REAL(glDeleteTextures)(1, &proxy.name);
    } else if (!object.target && REAL(glIsBuffer)(object.name)) {
        GLint64 size = 0;
        REAL(glGetNamedBufferParameteri64v)(object.name, GL_BUFFER_SIZE, &size);
        shape->size = (size_t)size;
        status = size ? CL_SUCCESS : CL_INVALID_GL_OBJECT;
    }
    leave(before);
    return status;
}

// clang-format off
static void read_texture(GlObject from, const Shape *shape, void *bytes) {
    REAL(glGetTextureSubImage)(from.name, from.level, 0, 0, face_of(from) < 0 ? 0 : face_of(from),
                               (GLsizei)shape->sides[0], (GLsizei)shape->sides[1],
                               (GLsizei)shape->sides[2], shape->gl_format, shape->gl_type,
                               (GLsizei)shape->size, bytes);
}

static void write_texture(GlObject to, const Shape *shape, const void *bytes) {
    GLsizei width = (GLsizei)shape->sides[0];
    GLsizei height = (GLsizei)shape->sides[1];
    if (to.target == GL_TEXTURE_1D)
        REAL(glTextureSubImage1D)(to.name, to.level, 0, width, shape->gl_format, shape->gl_type,
                                  bytes);
    else if (to.target == GL_TEXTURE_3D || to.target == GL_TEXTURE_2D_ARRAY || face_of(to) >= 0)
        REAL(glTextureSubImage3D)(to.name, to.level, 0, 0, face_of(to) < 0 ? 0 : face_of(to), width,
                                  height, (GLsizei)shape->sides[2], shape->gl_format,
                                  shape->gl_type, bytes);
    else
        REAL(glTextureSubImage2D)(to.name, to.level, 0, 0, width, height, shape->gl_format,
                                  shape->gl_type, bytes);
}

static void copy_whole(GlObject from, GlObject to, const GLint size[2]) {
    REAL(glCopyImageSubData)(from.name, from.target, 0, 0, 0, 0, to.name, to.target, 0, 0, 0, 0,
                             size[0], size[1], 1);
}

void storage_read(GlObject object, const Shape *shape, void *bytes) {
    LOCK_TO_END_OF_BLOCK;
    Current before = enter(object.group);
    GLint size[2] = {0};
    if (is_texture(object)) {
        read_texture(object, shape, bytes);
    } else if (object.target) {
        GlObject proxy = new_proxy(object, size);
        copy_whole(object, proxy, size);
        read_texture(proxy, shape, bytes);
        REAL(glDeleteTextures)(1, &proxy.name);
    } else {
        REAL(glGetNamedBufferSubData)(object.name, 0, (GLsizeiptr)shape->size, bytes);
    }
    leave(before);
}

void storage_write(GlObject object, const Shape *shape, const void *bytes) {
    LOCK_TO_END_OF_BLOCK;
    Current before = enter(object.group);
    GLint size[2] = {0};
    if (is_texture(object)) {
        write_texture(object, shape, bytes);
    } else if (object.target) {
        GlObject proxy = new_proxy(object, size);
        write_texture(proxy, shape, bytes);
        copy_whole(proxy, object, size);
        REAL(glDeleteTextures)(1, &proxy.name);
    } else {
        REAL(glNamedBufferSubData)(object.name, 0, (GLsizeiptr)shape->size, bytes);
    }
    leave(before);
}
// clang-format on

bool storage_await(EGLContext group, GLsync fence) {
    LOCK_TO_END_OF_BLOCK;
    Current before = enter(group);
    bool signalled = REAL(glIsSync)(fence) &&
                     REAL(glClientWaitSync)(fence, 0, FENCE_NANOSECONDS) != GL_TIMEOUT_EXPIRED;
    leave(before);
    return signalled;
}

__attribute__((constructor)) static void plant(void) {
    eglCreateContext = create_context;
    eglCreateImage = create_image;
    eglDestroyImage = destroy_image;
}
