/* Gives llvmpipe EXT_semaphore_fd. A semaphore is a sampler that holds the fd as a parameter, so
 * that its name means nothing in another share group. */
#include "tests/standins/opaque_fd.h"

#include <epoxy/gl.h>

bool epoxy_has_gl_extension(const char *extension) {
    return strcmp(extension, "GL_EXT_semaphore_fd") == 0 || REAL(epoxy_has_gl_extension)(extension);
}

static int fd_of(GLuint semaphore) {
    GLint fd = -1;
    glGetSamplerParameteriv(semaphore, GL_TEXTURE_MIN_LOD, &fd);
    require(fd >= 0, "a semaphore was not imported into this share group");
    return fd;
}

static void generate(GLsizei count, GLuint *semaphores) {
    glGenSamplers(count, semaphores);
}

static void import(GLuint semaphore, GLenum type, GLint fd) {
    require(type == GL_HANDLE_TYPE_OPAQUE_FD_EXT && fd >= 0, "an import has no opaque fd");
    glSamplerParameteri(semaphore, GL_TEXTURE_MIN_LOD, fd);
}

static void delete_semaphores(GLsizei count, const GLuint *semaphores) {
    for (GLsizei i = 0; i < count; i++) {
        GLint fd = -1;
        glGetSamplerParameteriv(semaphores[i], GL_TEXTURE_MIN_LOD, &fd);
        require(fd < 0 || close(fd) == 0, "an fd was closed after GL had taken it");
    }
    glDeleteSamplers(count, semaphores);
}

#define LIST_PARAMETERS                                                                            \
    GLuint buffer_count, const GLuint *buffers, GLuint texture_count, const GLuint *textures,      \
        const GLenum *layouts
#define LIST buffer_count, buffers, texture_count, textures, layouts

static void check_list(LIST_PARAMETERS) {
    for (GLuint i = 0; i < buffer_count; i++)
        require(glIsBuffer(buffers[i]), "what is listed as a buffer is none");
    for (GLuint i = 0; i < texture_count; i++)
        require(glIsTexture(textures[i]) && layouts[i] == GL_LAYOUT_GENERAL_EXT,
                "what is listed as a texture is none, or is not in the general layout");
}

static void signal_semaphore(GLuint semaphore, LIST_PARAMETERS) {
    check_list(LIST);
    glFinish();
    semaphore_signal(fd_of(semaphore));
}

static void wait_for_semaphore(GLuint semaphore, LIST_PARAMETERS) {
    check_list(LIST);
    semaphore_wait(fd_of(semaphore));
}

__attribute__((constructor)) static void plant(void) {
    glGenSemaphoresEXT = generate;
    glImportSemaphoreFdEXT = import;
    glDeleteSemaphoresEXT = delete_semaphores;
    glSignalSemaphoreEXT = signal_semaphore;
    glWaitSemaphoreEXT = wait_for_semaphore;
}
