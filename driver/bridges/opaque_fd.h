/* What the files of the opaque-fd bridge share. opaque_fd.c follows a lane's objects and
 * semaphores, and asks the same few things of each API that imports them. */
#pragma once

#include "driver/backend/backend.h"
#include "driver/vulkan/allocator.h"

#include <unistd.h>

/* An allocation in one share group or context. The handles are the importer's own, and zero until
 * they exist. */
typedef struct {
    Word memory; /* the import itself */
    Word view;   /* the buffer or image over it */
} Import;

/* Each function that imports gives the importer an fd of its own, and fails the dispatcher if that
 * is refused. */
typedef struct {
    Ability ability; /* that its semaphores stand for */
    /* Finds its functions, or fails the dispatcher with what is missing. */
    void (*load)(Device *device);
    /* These two import outside any lane, and let go again. */
    void (*try_memory)(Device *device, const Object *object, const Allocation *allocation);
    void (*try_semaphore)(Device *device, VkSemaphore semaphore);

    /* Puts the object where the timeline's back end looks for it. */
    Import (*import_memory)(Lane *lane, uint8_t timeline, uint32_t object,
                            const Allocation *allocation);
    Word (*import_semaphore)(Lane *lane, uint8_t timeline, VkSemaphore semaphore);
    void (*signal)(Lane *lane, const Operation *operation, Word semaphore);
    void (*wait)(Lane *lane, const Operation *operation, Word semaphore);
    /* All work is complete (LIFE-13, LIFE-14). GL's views have been deleted. At a lane's end GL's
     * are called after its back end's `end`, and the others' before theirs. */
    void (*drop_memory)(Lane *lane, uint8_t timeline, uint32_t object, Import import);
    void (*drop_semaphore)(Lane *lane, uint8_t timeline, Word semaphore);
} Importer;

extern const Importer gl_importer, cl_importer, cuda_importer;
/* NULL for an API that has none in this build. */
extern const Importer *const importers[API_COUNT];

static inline const Exporter *exporter_of(const Device *device) {
    return device->bridged[BRIDGE_OPAQUE_FD];
}

/* To be called directly after an import, which takes the fd only if it succeeds (EXT-1). */
static inline void close_if_refused(const Dispatch *dispatch, int fd) {
    if (dispatch->failed && fd != NO_FD)
        close(fd);
}

/* opaque_fd_open.c */
void opaque_fd_open(Device *device, GlConfig *gl_config);

/* opaque_fd_gl.c. A context is current. */
Identity gl_import_identity(Device *device);
bool gl_imports_semaphores(void);

/* opaque_fd_cl.c */
StepFn cl_acquire_imported, cl_release_imported;
