/* GL's and EGL's extension strings, and the GL calls that bind a buffer or a texture. Binding
 * stands for all use of an object, since every hand-off is followed by it (GL-10). */
#include "tests/standins/opencl/standin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

bool epoxy_has_gl_extension(const char *extension) {
    if (strcmp(extension, "GL_ARB_cl_event") == 0)
        return !poses_as("no-events") && group_of_gl(eglGetCurrentContext()) &&
               epoxy_is_desktop_gl();
    return ((bool (*)(const char *))dlsym(RTLD_NEXT, "epoxy_has_gl_extension"))(extension);
}

static const char *query_string(EGLDisplay display, EGLint name) {
    static _Thread_local char extended[1 << 13];
    const char *real = REAL(eglQueryString)(display, name);
    if (!real || !display || name != EGL_EXTENSIONS || poses_as("no-events"))
        return real;
    snprintf(extended, sizeof extended, "EGL_KHR_cl_event2 %s", real);
    return extended;
}

/* There is no call that sets an error, so this makes one that fails in the same way. */
void gl_refuse(GLenum error, const char *why) {
    error_set(0, why);
    if (error == GL_INVALID_VALUE)
        REAL(glLineWidth)(-1);
    else
        REAL(glEndQuery)(GL_ANY_SAMPLES_PASSED);
}

static bool touch(GLuint name, GLenum target) {
    if (!name || objects_touch((GlObject){group_of_gl(eglGetCurrentContext()), name, target}))
        return true;
    gl_refuse(GL_INVALID_OPERATION, "GL uses an object that OpenCL has acquired");
    return false;
}

// clang-format off
static void bind_buffer(GLenum target, GLuint buffer) {
    if (touch(buffer, 0))
        REAL(glBindBuffer)(target, buffer);
}

static void bind_buffer_base(GLenum target, GLuint index, GLuint buffer) {
    if (touch(buffer, 0))
        REAL(glBindBufferBase)(target, index, buffer);
}

static void bind_texture(GLenum target, GLuint texture) {
    if (touch(texture, GL_TEXTURE_2D))
        REAL(glBindTexture)(target, texture);
}

static void bind_image(GLuint unit, GLuint texture, GLint level, GLboolean layered, GLint layer,
                       GLenum access, GLenum format) {
    if (touch(texture, GL_TEXTURE_2D))
        REAL(glBindImageTexture)(unit, texture, level, layered, layer, access, format);
}

static void attach(GLenum target, GLenum attachment, GLenum kind, GLuint texture, GLint level) {
    if (touch(texture, GL_TEXTURE_2D))
        REAL(glFramebufferTexture2D)(target, attachment, kind, texture, level);
}

static void attach_layer(GLenum target, GLenum attachment, GLuint texture, GLint level, GLint layer) {
    if (touch(texture, GL_TEXTURE_2D))
        REAL(glFramebufferTextureLayer)(target, attachment, texture, level, layer);
}

static void attach_1d(GLenum target, GLenum attachment, GLenum kind, GLuint texture, GLint level) {
    if (touch(texture, GL_TEXTURE_2D))
        REAL(glFramebufferTexture1D)(target, attachment, kind, texture, level);
}

static void bind_renderbuffer(GLenum target, GLuint name) {
    if (touch(name, GL_RENDERBUFFER))
        REAL(glBindRenderbuffer)(target, name);
}

static void attach_renderbuffer(GLenum target, GLenum attachment, GLenum kind, GLuint name) {
    if (touch(name, GL_RENDERBUFFER))
        REAL(glFramebufferRenderbuffer)(target, attachment, kind, name);
}
// clang-format on

__attribute__((constructor)) static void plant(void) {
    eglQueryString = query_string;
    glBindBuffer = bind_buffer;
    glBindBufferBase = bind_buffer_base;
    glBindTexture = bind_texture;
    glBindImageTexture = bind_image;
    glFramebufferTexture2D = attach;
    glFramebufferTexture1D = attach_1d;
    glFramebufferTextureLayer = attach_layer;
    glBindRenderbuffer = bind_renderbuffer;
    glFramebufferRenderbuffer = attach_renderbuffer;
}
