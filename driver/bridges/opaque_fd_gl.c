/* GL as an importer: EXT_memory_object_fd and EXT_semaphore_fd. */
#include "driver/bridges/opaque_fd.h"
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"

#include <stdio.h>

static void load(Device *device) {
    if (!epoxy_has_gl_extension("GL_EXT_memory_object_fd"))
        door_fail(device->door, "OpenGL", "it has no GL_EXT_memory_object_fd",
                  "update the driver, or choose another GL device");
}

Identity gl_import_identity(Device *device) {
    Identity identity = {.software = device->description.drivers[API_GL].device.software};
    door_glGetUnsignedBytei_vEXT(device->door, GL_DEVICE_UUID_EXT, 0, identity.device);
    door_glGetUnsignedBytevEXT(device->door, GL_DRIVER_UUID_EXT, identity.driver);
    door_glGetError(device->door);
    return identity;
}

bool gl_imports_semaphores(void) {
    return epoxy_has_gl_extension("GL_EXT_semaphore_fd");
}

/* Polls for an error of the call that was just made, and names that call as a strict door would.
 * An import is polled on both sides, since its result alone says whose the fd is. */
static void check(Door *door, const char *call) {
    if (door_glGetError(door) != GL_NO_ERROR)
        snprintf(door->failure.call, sizeof door->failure.call, "%s", call);
}

static GLuint new_memory(Device *device, const Allocation *allocation) {
    Door *door = device->door;
    GLuint memory = 0;
    GLint dedicated = door->script ? script_narrow(door, "$w.dedicated", (Word)allocation->memory)
                                   : allocation->dedicated;
    door_glCreateMemoryObjectsEXT(door, 1, &memory);
    door_glMemoryObjectParameterivEXT(door, memory, GL_DEDICATED_MEMORY_OBJECT_EXT, &dedicated);
    door_glGetError(door);
    int fd = vulkan_export_memory(door, exporter_of(device), allocation);
    door_glImportMemoryFdEXT(door, memory, allocation->size, GL_HANDLE_TYPE_OPAQUE_FD_EXT, fd);
    check(door, "glImportMemoryFdEXT");
    close_if_refused(door, fd);
    return memory;
}

static GLuint new_view(Door *door, const Object *object, GLuint memory, GLuint64 offset) {
    GLuint name = 0;
    if (object->kind == KIND_BUFFER) {
        name = gl_new_buffer(door);
        door_glBufferStorageMemEXT(door, GL_COPY_WRITE_BUFFER, object->width, memory, offset);
        check(door, "glBufferStorageMemEXT");
        return name;
    }
    name = gl_new_texture(door);
    door_glTexParameteri(door, GL_TEXTURE_2D, GL_TEXTURE_TILING_EXT,
                         object->mapped ? GL_LINEAR_TILING_EXT : GL_OPTIMAL_TILING_EXT);
    check(door, "glTexParameteri");
    door_glTexStorageMem2DEXT(door, GL_TEXTURE_2D, 1, gl_format(object->format).internal,
                              (GLsizei)object->width, (GLsizei)object->height, memory, offset);
    check(door, "glTexStorageMem2DEXT");
    return name;
}

static GLuint new_semaphore(Device *device, VkSemaphore source) {
    Door *door = device->door;
    GLuint semaphore = 0;
    door_glGenSemaphoresEXT(door, 1, &semaphore);
    door_glGetError(door);
    int fd = vulkan_export_semaphore(door, exporter_of(device), source);
    door_glImportSemaphoreFdEXT(door, semaphore, GL_HANDLE_TYPE_OPAQUE_FD_EXT, fd);
    check(door, "glImportSemaphoreFdEXT");
    close_if_refused(door, fd);
    return semaphore;
}

static void try_memory(Device *device, const Object *object, const Allocation *allocation) {
    Door *door = device->door;
    GLuint memory = new_memory(device, allocation);
    GLuint view = new_view(door, object, memory, allocation->offset);
    door_begin_clean_up(door);
    if (object->kind == KIND_BUFFER)
        door_glDeleteBuffers(door, 1, &view);
    else
        door_glDeleteTextures(door, 1, &view);
    door_glDeleteMemoryObjectsEXT(door, 1, &memory);
    door_glGetError(door);
    door_end_clean_up(door);
}

static void try_semaphore(Device *device, VkSemaphore source) {
    Door *door = device->door;
    GLuint semaphore = new_semaphore(device, source);
    door_begin_clean_up(door);
    door_glDeleteSemaphoresEXT(door, 1, &semaphore);
    door_glGetError(door);
    door_end_clean_up(door);
}

static Import import_memory(Lane *lane, uint8_t timeline, uint32_t object,
                            const Allocation *allocation) {
    gl_enter(lane, timeline);
    GLuint memory = new_memory(lane->device, allocation);
    GLuint view = new_view(lane->door, &lane->program->objects[object], memory, allocation->offset);
    lane->gl->objects[object].names[lane->program->timelines[timeline].context] = view;
    /* Giving a texture storage may initialize it, which must be over before another group writes
     * the memory. */
    if (lane->program->objects[object].mapped)
        door_glFinish(lane->door);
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
    door_glSignalSemaphoreEXT(lane->door, (GLuint)semaphore, LISTED(list));
}

static void wait_for_semaphore(Lane *lane, const Operation *operation, Word semaphore) {
    List list = list_of(lane, &operation->step);
    gl_enter(lane, operation->step.timeline);
    door_glWaitSemaphoreEXT(lane->door, (GLuint)semaphore, LISTED(list));
}

/* At its end the lane has no contexts any more, but they last as long as the process. */
static bool enter_again(Lane *lane, uint8_t timeline) {
    if (lane->gl) {
        gl_enter(lane, timeline);
        return true;
    }
    return gl_enter_flavour(lane->device, lane->platform, lane->program->profile, gl_set_of(lane),
                            lane->program->timelines[timeline].context, lane_rank(lane, timeline));
}

static void drop_memory(Lane *lane, uint8_t timeline, uint32_t object __attribute__((unused)),
                        Import import) {
    if (!enter_again(lane, timeline))
        return;
    door_glDeleteMemoryObjectsEXT(lane->door, 1, &(GLuint){(GLuint)import.memory});
    door_glGetError(lane->door);
}

static void drop_semaphore(Lane *lane, uint8_t timeline, Word semaphore) {
    if (!enter_again(lane, timeline))
        return;
    door_glDeleteSemaphoresEXT(lane->door, 1, &(GLuint){(GLuint)semaphore});
    door_glGetError(lane->door);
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
