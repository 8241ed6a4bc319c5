/* Works around llvmpipe-dma-buf-image-unit, by giving each dispatch ordinary copies of its
 * textures. That bug writes through stale pointers, so no campaign that meets it can be repeated,
 * and it hides whatever else a program would have shown. */
#include <epoxy/egl.h>
#include <epoxy/gl.h>

#define REAL(name) ((__typeof__(name))eglGetProcAddress(#name))

enum { UNITS = 2 };

typedef struct {
    GLuint texture, copy;
    GLenum access, format;
    GLint width, height;
} Unit;

static Unit units[UNITS]; /* as bound since the last dispatch */

static void bind_image(GLuint unit, GLuint texture, GLint level, GLboolean layered, GLint layer,
                       GLenum access, GLenum format) {
    GLint target = GL_TEXTURE_2D;
    if (texture && epoxy_is_desktop_gl())
        glGetTextureParameteriv(texture, GL_TEXTURE_TARGET, &target);
    /* No other can be over a dma-buf. */
    bool is_plain = target == GL_TEXTURE_2D && !level;
    if (unit < UNITS)
        units[unit] = (Unit){is_plain ? texture : 0, .access = access, .format = format};
    REAL(glBindImageTexture)(unit, texture, level, layered, layer, access, format);
}

static void copy_texels(const Unit *unit, GLuint from, GLuint to) {
    glCopyImageSubData(from, GL_TEXTURE_2D, 0, 0, 0, 0, to, GL_TEXTURE_2D, 0, 0, 0, 0, unit->width,
                       unit->height, 1);
}

static void bind_copy(GLuint index, Unit *unit) {
    glBindTexture(GL_TEXTURE_2D, unit->texture);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &unit->width);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &unit->height);
    glGenTextures(1, &unit->copy);
    glBindTexture(GL_TEXTURE_2D, unit->copy);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexStorage2D(GL_TEXTURE_2D, 1, unit->format, unit->width, unit->height);
    copy_texels(unit, unit->texture, unit->copy);
    REAL(glBindImageTexture)(index, unit->copy, 0, GL_FALSE, 0, unit->access, unit->format);
}

static void dispatch(GLuint x, GLuint y, GLuint z) {
    for (GLuint i = 0; i < UNITS; i++)
        if (units[i].texture)
            bind_copy(i, &units[i]);
    REAL(glDispatchCompute)(x, y, z);
    for (Unit *unit = units; unit < units + UNITS; unit++) {
        if (unit->texture && unit->access != GL_READ_ONLY) {
            glMemoryBarrier(GL_ALL_BARRIER_BITS);
            copy_texels(unit, unit->copy, unit->texture);
        }
        glDeleteTextures(1, &unit->copy);
        *unit = (Unit){0};
    }
}

__attribute__((constructor)) static void plant(void) {
    glBindImageTexture = bind_image;
    glDispatchCompute = dispatch;
}
