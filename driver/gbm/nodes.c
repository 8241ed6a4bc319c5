#include "driver/gbm/nodes.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* DRM_IOCTL_DROP_MASTER, whose header comes only with libdrm's. */
#define DROP_MASTER _IO('d', 0x1f)

size_t drm_list_nodes(Dispatch *dispatch, DrmNode nodes[MAX_DRM_NODES]) {
    glob_t found = {0};
    size_t count = 0;
    glob("/dev/dri/{card,renderD}[0-9]*", GLOB_BRACE, NULL, &found);
    for (; count < found.gl_pathc && count < MAX_DRM_NODES; count++)
        string_copy_plain(nodes[count].path, sizeof nodes[count].path, found.gl_pathv[count]);
    globfree(&found);
    if (!count)
        dispatch_fail(
            dispatch, "/dev/dri", "there is no DRM node",
            "load the GPU's DRM driver, or use tools/run-in-guest, which runs a command in a "
            "virtual machine that has one");
    return count;
}

struct gbm_device *drm_open_node(Dispatch *dispatch, const char *path) {
    Error error;
    if (dispatch->failed)
        return NULL;
    if (!library_load(CALLS_GBM, &error)) {
        dispatch_fail(dispatch, "GBM", error.message, "on Debian, install the package libgbm1");
        return NULL;
    }
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) {
        dispatch_fail(dispatch, path, strerror(errno),
                      errno == EACCES ? "join the group that owns it, usually render or video"
                                      : NULL);
        return NULL;
    }
    /* The first to open a card node becomes its master, and would keep a display server out. */
    ioctl(fd, DROP_MASTER, 0);
    struct gbm_device *gbm = call_gbm_create_device(dispatch, fd);
    if (!gbm)
        close(fd);
    return gbm;
}

void drm_close_node(Dispatch *dispatch, struct gbm_device *gbm) {
    if (!gbm)
        return;
    dispatch_begin_clean_up(dispatch);
    int fd = call_gbm_device_get_fd(dispatch, gbm);
    call_gbm_device_destroy(dispatch, gbm);
    dispatch_end_clean_up(dispatch);
    close(fd);
}
