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

size_t drm_list_nodes(Door *door, DrmNode nodes[MAX_DRM_NODES]) {
    glob_t found = {0};
    size_t count = 0;
    glob("/dev/dri/{card,renderD}[0-9]*", GLOB_BRACE, NULL, &found);
    for (; count < found.gl_pathc && count < MAX_DRM_NODES; count++)
        string_copy_plain(nodes[count].path, sizeof nodes[count].path, found.gl_pathv[count]);
    globfree(&found);
    if (!count)
        door_fail(door, "/dev/dri", "there is no DRM node",
                  "load the GPU's DRM driver, or use tools/run-in-guest, which runs a command in a "
                  "virtual machine that has one");
    return count;
}

struct gbm_device *drm_open_node(Door *door, const char *path) {
    Problem problem;
    if (door->failed)
        return NULL;
    if (!gbm_calls_load(&problem)) {
        door_fail(door, "GBM", problem.message, "on Debian, install the package libgbm1");
        return NULL;
    }
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) {
        door_fail(door, path, strerror(errno),
                  errno == EACCES ? "join the group that owns it, usually render or video" : NULL);
        return NULL;
    }
    /* The first to open a card node becomes its master, and would keep a display server out. */
    ioctl(fd, DROP_MASTER, 0);
    struct gbm_device *gbm = door_gbm_create_device(door, fd);
    if (!gbm)
        close(fd);
    return gbm;
}

void drm_close_node(Door *door, struct gbm_device *gbm) {
    if (!gbm)
        return;
    door_begin_clean_up(door);
    int fd = door_gbm_device_get_fd(door, gbm);
    door_gbm_device_destroy(door, gbm);
    door_end_clean_up(door);
    close(fd);
}
