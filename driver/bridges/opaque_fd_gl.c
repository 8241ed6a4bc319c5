/* GL as an importer: EXT_memory_object_fd and EXT_semaphore_fd. */
#include "driver/bridges/opaque_fd.h"
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"

#include <stdio.h>

static void load(Device *device) {
    if (!epoxy_has_gl_extension("GL_EXT_memory_object_fd"))
        dispatch_fail(device->dispatch, "OpenGL", "it has no GL_EXT_memory_object_fd",
                      "update the driver, or choose another GL device");
}

Identity gl_import_identity(Device *device) {
    Identity identity = {.software = device->description.drivers[API_GL].device.software};
    call_glGetUnsignedBytei_vEXT(device->dispatch, GL_DEVICE_UUID_EXT, 0, identity.device);
    call_glGetUnsignedBytevEXT(device->dispatch, GL_DRIVER_UUID_EXT, identity.driver);
    call_glGetError(device->dispatch);
    return identity;
}

bool gl_imports_semaphores(void) {
    return epoxy_has_gl_extension("GL_EXT_semaphore_fd");
}

/* Polls for an error of the call that was just made, and names that call as a strict dispatcher
 * would. An import is polled on both sides, since its result alone says whose the fd is. */
static void check(Dispatch *dispatch, const char *call) {
    if (call_glGetError(dispatch) != GL_NO_ERROR)
        snprintf(dispatch->failure.call, sizeof dispatch->failure.call, "%s", call);
}

static GLuint new_memory(Device *device, const Allocation *allocation) {
    Dispatch *dispatch = device->dispatch;
    GLuint memory = 0;
    GLint dedicated = dispatch->script
                          ? script_narrow(dispatch, "$w.dedicated", (Word)allocation->memory)
                          : allocation->dedicated;
    call_glCreateMemoryObjectsEXT(dispatch, 1, &memory);
    call_glMemoryObjectParameterivEXT(dispatch, memory, GL_DEDICATED_MEMORY_OBJECT_EXT, &dedicated);
    call_glGetError(dispatch);
    int fd = vulkan_export_memory(dispatch, exporter_of(device), allocation);
    call_glImportMemoryFdEXT(dispatch, memory, allocation->size, GL_HANDLE_TYPE_OPAQUE_FD_EXT, fd);
    check(dispatch, "glImportMemoryFdEXT");
    close_if_refused(dispatch, fd);
    return memory;
}

static GLuint new_view(Dispatch *dispatch, const Object *object, GLuint memory, GLuint64 offset) {
    GLuint name = 0;
    if (object->kind == KIND_BUFFER) {
        name = gl_new_buffer(dispatch);
        call_glBufferStorageMemEXT(dispatch, GL_COPY_WRITE_BUFFER, object->width, memory, offset);
        check(dispatch, "glBufferStorageMemEXT");
        return name;
    }
    name = gl_new_texture(dispatch);
    call_glTexParameteri(dispatch, GL_TEXTURE_2D, GL_TEXTURE_TILING_EXT,
                         object->mapped ? GL_LINEAR_TILING_EXT : GL_OPTIMAL_TILING_EXT);
    check(dispatch, "glTexParameteri");
    call_glTexStorageMem2DEXT(dispatch, GL_TEXTURE_2D, 1, gl_format(object->format).internal,
                              (GLsizei)object->width, (GLsizei)object->height, memory, offset);
    check(dispatch, "glTexStorageMem2DEXT");
    return name;
}

static GLuint new_semaphore(Device *device, VkSemaphore source) {
    Dispatch *dispatch = device->dispatch;
    GLuint semaphore = 0;
    call_glGenSemaphoresEXT(dispatch, 1, &semaphore);
    call_glGetError(dispatch);
    int fd = vulkan_export_semaphore(dispatch, exporter_of(device), source);
    call_glImportSemaphoreFdEXT(dispatch, semaphore, GL_HANDLE_TYPE_OPAQUE_FD_EXT, fd);
    check(dispatch, "glImportSemaphoreFdEXT");
    close_if_refused(dispatch, fd);
    return semaphore;
}

static void try_memory(Device *device, const Object *object, const Allocation *allocation) {
    Dispatch *dispatch = device->dispatch;
    GLuint memory = new_memory(device, allocation);
    GLuint view = new_view(dispatch, object, memory, allocation->offset);
    dispatch_begin_clean_up(dispatch);
    if (object->kind == KIND_BUFFER)
        call_glDeleteBuffers(dispatch, 1, &view);
    else
        call_glDeleteTextures(dispatch, 1, &view);
    call_glDeleteMemoryObjectsEXT(dispatch, 1, &memory);
    call_glGetError(dispatch);
    dispatch_end_clean_up(dispatch);
}

static void try_semaphore(Device *device, VkSemaphore source) {
    Dispatch *dispatch = device->dispatch;
    GLuint semaphore = new_semaphore(device, source);
    dispatch_begin_clean_up(dispatch);
    call_glDeleteSemaphoresEXT(dispatch, 1, &semaphore);
    call_glGetError(dispatch);
    dispatch_end_clean_up(dispatch);
}

static Import import_memory(Lane *lane, uint8_t timeline, uint32_t object,
                            const Allocation *allocation) {
    gl_enter(lane, timeline);
    GLuint memory = new_memory(lane->device, allocation);
    GLuint view =
        new_view(lane->dispatch, &lane->program->objects[object], memory, allocation->offset);
    *gl_name_slot(lane, timeline, object) = view;
    /* Giving a texture storage may initialize it, which must be over before another group writes
     * the memory. */
    if (lane->program->objects[object].mapped)
        call_glFinish(lane->dispatch);
    return (Import){memory, view};
}

static Word import_semaphore(Lane *lane, uint8_t timeline, VkSemaphore source) {
    gl_enter(lane, timeline);
    return new_semaphore(lane->device, source);
}

typedef struct {
    GLuint buffers[MAX_LISTED], textures[MAX_LISTED];
    GLenum layouts[MAX_LISTED];
    GLuint buffer_count, texture_count;
} List;

#define LISTED(list)                                                                               \
    (list).buffer_count, (list).buffers, (list).texture_count, (list).textures, (list).layouts

/* The layout is the general one both ways (EXT-4). */
static List list_of(const Lane *lane, const Step *step) {
    List list = {0};
    for (size_t i = 0; i < step->listed_count; i++) {
        GLuint name = gl_name(lane, step->timeline, step->listed[i]);
        if (lane->program->objects[step->listed[i]].kind == KIND_BUFFER) {
            list.buffers[list.buffer_count++] = name;
        } else {
            list.layouts[list.texture_count] = GL_LAYOUT_GENERAL_EXT;
            list.textures[list.texture_count++] = name;
        }
    }
    return list;
}

static void signal_semaphore(Lane *lane, const Operation *operation, Word semaphore) {
    List list = list_of(lane, &operation->step);
    gl_enter(lane, operation->step.timeline);
    call_glSignalSemaphoreEXT(lane->dispatch, (GLuint)semaphore, LISTED(list));
}

static void wait_for_semaphore(Lane *lane, const Operation *operation, Word semaphore) {
    List list = list_of(lane, &operation->step);
    gl_enter(lane, operation->step.timeline);
    call_glWaitSemaphoreEXT(lane->dispatch, (GLuint)semaphore, LISTED(list));
}

/* At its end the lane has no contexts any more, but they last as long as the process. */
static bool enter_again(Lane *lane, uint8_t timeline) {
    if (lane->gl) {
        gl_enter(lane, timeline);
        return true;
    }
    return gl_enter_config(lane->device, lane->platform, lane->program->profile,
                           gl_context_options(lane), lane->program->timelines[timeline].context,
                           lane_rank(lane, timeline));
}

static void drop_memory(Lane *lane, uint8_t timeline, uint32_t object __attribute__((unused)),
                        Import import) {
    if (!enter_again(lane, timeline))
        return;
    call_glDeleteMemoryObjectsEXT(lane->dispatch, 1, &(GLuint){(GLuint)import.memory});
    call_glGetError(lane->dispatch);
}

static void drop_semaphore(Lane *lane, uint8_t timeline, Word semaphore) {
    if (!enter_again(lane, timeline))
        return;
    call_glDeleteSemaphoresEXT(lane->dispatch, 1, &(GLuint){(GLuint)semaphore});
    call_glGetError(lane->dispatch);
}

const Importer gl_importer = {
    .ability = ABILITY_GL_SEMAPHORES,
    .load = load,
    .try_memory = try_memory,
    .try_semaphore = try_semaphore,
    .import_memory = import_memory,
    .import_semaphore = import_semaphore,
    .signal = signal_semaphore,
    .wait = wait_for_semaphore,
    .drop_memory = drop_memory,
    .drop_semaphore = drop_semaphore,
};
