/* Finds the DRM nodes, and opens one for GBM. */
#pragma once

#include "driver/gbm/calls.h"

enum { MAX_DRM_NODES = 64 };

typedef struct {
    char path[32];
} DrmNode;

/* Lists the card nodes and then the render nodes. A card node allocates with every driver, and a
 * render node only with a GPU's, but it is the one that most users may open. Fails the dispatcher
 * if there is none. */
size_t drm_list_nodes(Dispatch *dispatch, DrmNode nodes[MAX_DRM_NODES]);
/* Loads libgbm if need be. Returns NULL, having failed the dispatcher, if the node cannot be
 * opened. The device owns its fd, and drm_close_node releases both, even through a dispatcher that
 * has failed. */
struct gbm_device *drm_open_node(Dispatch *dispatch, const char *path);
void drm_close_node(Dispatch *dispatch, struct gbm_device *gbm);
