/* Faults in GL's import of memory and semaphores, planted in libepoxy's table of function pointers.
 * They are in build/tests/opaque-fd-faults.so. */
#include "tests/faults/faults.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

/* No fault: Vulkan may allow smaller images than GL does. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
VkResult vkGetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice device,
                                                   const VkPhysicalDeviceImageFormatInfo2 *query,
                                                   VkImageFormatProperties2 *answer) {
    VkResult result = REAL(vkGetPhysicalDeviceImageFormatProperties2)(device, query, answer);
    if (fault_is("export-small-images"))
        answer->imageFormatProperties.maxExtent.height = 32;
    return result;
}

#undef REAL
#define REAL(name) ((__typeof__(name))eglGetProcAddress(#name))
#define UNUSED __attribute__((unused))

static void give_own_buffer(GLenum target, GLsizeiptr size, GLuint memory UNUSED,
                            GLuint64 offset UNUSED) {
    glBufferData(target, size, NULL, GL_DYNAMIC_COPY);
}

static void give_own_texture(GLenum target, GLsizei levels, GLenum format, GLsizei width,
                             GLsizei height, GLuint memory UNUSED, GLuint64 offset UNUSED) {
    glTexStorage2D(target, levels, format, width, height);
}

static void leave_fd_open(GLuint memory, GLuint64 size, GLenum type, GLint fd) {
    REAL(glImportMemoryFdEXT)(memory, size, type, dup(fd));
}

/* Every second texture of this width that is put in imported memory
 * gets storage of its own. */
static void miss_second_import(GLenum target, GLsizei levels, GLenum format, GLsizei width,
                               GLsizei height, GLuint memory, GLuint64 offset) {
    static _Atomic unsigned imports;
    if (width == 37 && imports++ % 2)
        glTexStorage2D(target, levels, format, width, height);
    else
        REAL(glTexStorageMem2DEXT)(target, levels, format, width, height, memory, offset);
}

/* It lets the trial's small imports pass. */
static void refuse_large(GLuint memory, GLuint64 size, GLenum type, GLint fd) {
    REAL(glImportMemoryFdEXT)(memory, size, size < 1 << 20 ? type : GL_NONE, fd);
}

static void lose_wait(GLuint semaphore UNUSED, GLuint buffer_count UNUSED,
                      const GLuint *buffers UNUSED, GLuint texture_count UNUSED,
                      const GLuint *textures UNUSED, const GLenum *layouts UNUSED) {
}

__attribute__((constructor)) static void plant(void) {
    if (fault_is("import-unshared-buffer"))
        glBufferStorageMemEXT = give_own_buffer;
    if (fault_is("import-unshared-texture"))
        glTexStorageMem2DEXT = give_own_texture;
    if (fault_is("import-second-unshared"))
        glTexStorageMem2DEXT = miss_second_import;
    if (fault_is("import-leaks-fd"))
        glImportMemoryFdEXT = leave_fd_open;
    if (fault_is("import-refused"))
        glImportMemoryFdEXT = refuse_large;
    if (fault_is("import-lost-wait"))
        glWaitSemaphoreEXT = lose_wait;
}
