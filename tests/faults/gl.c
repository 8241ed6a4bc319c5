/* Faults in OpenGL, planted in libepoxy's table of function pointers. */
#include "tests/faults/faults.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#undef REAL
#define REAL(name) ((__typeof__(name))eglGetProcAddress(#name))

static void copy_short(GLenum source, GLenum target, GLintptr from, GLintptr to, GLsizeiptr size) {
    REAL(glCopyBufferSubData)(source, target, from, to, size > 16 ? size - 8 : size);
}

static void lose_one_copy_in_20(GLuint source, GLenum source_kind, GLint source_level, GLint x,
                                GLint y, GLint z, GLuint target, GLenum target_kind, GLint level,
                                GLint to_x, GLint to_y, GLint to_z, GLsizei width, GLsizei height,
                                GLsizei depth) {
    static _Atomic unsigned calls;
    REAL(glCopyImageSubData)
    (source, source_kind, source_level, x, y, z, target, target_kind, level, to_x, to_y, to_z,
     ++calls % 20 ? width : 0, height, depth);
}

static void lose_clear(GLuint texture, GLint level, GLint x, GLint y, GLint z,
                       GLsizei width __attribute__((unused)), GLsizei height, GLsizei depth,
                       GLenum format, GLenum type, const void *data) {
    REAL(glClearTexSubImage)(texture, level, x, y, z, 0, height, depth, format, type, data);
}

static void clear_too_far(GLenum target, GLenum internal, GLintptr offset, GLsizeiptr size,
                          GLenum format, GLenum type, const void *data) {
    GLint limit = 0;
    glGetBufferParameteriv(target, GL_BUFFER_SIZE, &limit);
    REAL(glClearBufferSubData)
    (target, internal, offset, offset + size + 4 <= limit ? size + 4 : size, format, type, data);
}

static void refuse_copy(GLenum target, GLint level __attribute__((unused)), GLint to_x, GLint to_y,
                        GLint x, GLint y, GLsizei width, GLsizei height) {
    REAL(glCopyTexSubImage2D)(target, -1, to_x, to_y, x, y, width, height);
}

static void misread(GLenum target, GLint level, GLenum format, GLenum type, void *pixels) {
    REAL(glGetTexImage)(target, level, format, type, pixels);
    *(uint8_t *)pixels ^= 0x10;
}

/* Only of a part, and so never in the final comparison. */
static void read_buffer_short(GLenum target, GLintptr offset, GLsizeiptr size, void *bytes) {
    REAL(glGetBufferSubData)(target, offset, offset ? size - 1 : size, bytes);
}

static void read_pixels_shifted(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                                GLenum type, void *pixels) {
    GLint buffer = 0;
    glGetIntegerv(GL_PIXEL_PACK_BUFFER_BINDING, &buffer);
    REAL(glReadPixels)(buffer ? x : 0, y, width, height, format, type, pixels);
}

static void lose_es_upload(GLenum target, GLint level, GLint x, GLint y, GLsizei width,
                           GLsizei height, GLenum format, GLenum type, const void *pixels) {
    REAL(glTexSubImage2D)
    (target, level, x, y, x && !epoxy_is_desktop_gl() ? 0 : width, height, format, type, pixels);
}

/* The last byte that is written through a mapping stays as it was. */
static _Thread_local uint8_t *spoiled, old_byte;

static void *map_short(GLenum target, GLintptr offset, GLsizeiptr size, GLbitfield access) {
    if (access != GL_MAP_WRITE_BIT)
        return REAL(glMapBufferRange)(target, offset, size, access);
    uint8_t *mapped = REAL(glMapBufferRange)(target, offset, size, access | GL_MAP_READ_BIT);
    spoiled = mapped + size - 1;
    old_byte = *spoiled;
    return mapped;
}

static GLboolean unmap_short(GLenum target) {
    if (spoiled)
        *spoiled = old_byte;
    spoiled = NULL;
    return REAL(glUnmapBuffer)(target);
}

__attribute__((constructor)) static void plant(void) {
    if (fault_is("gl-short-copy"))
        glCopyBufferSubData = copy_short;
    if (fault_is("gl-flaky-copy"))
        glCopyImageSubData = lose_one_copy_in_20;
    if (fault_is("gl-lost-write"))
        glClearTexSubImage = lose_clear;
    if (fault_is("gl-overrun"))
        glClearBufferSubData = clear_too_far;
    if (fault_is("gl-error"))
        glCopyTexSubImage2D = refuse_copy;
    if (fault_is("gl-misread"))
        glGetTexImage = misread;
    if (fault_is("gl-short-read"))
        glGetBufferSubData = read_buffer_short;
    if (fault_is("gl-shifted-read"))
        glReadPixels = read_pixels_shifted;
    if (fault_is("gl-es-lost-upload"))
        glTexSubImage2D = lose_es_upload;
    if (fault_is("gl-short-map")) {
        glMapBufferRange = map_short;
        glUnmapBuffer = unmap_short;
    }
}
