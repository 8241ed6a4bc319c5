#include "program/bridge.h"

#include "base/memory.h"
#include "base/suggest.h"

#include <string.h>
#include <strings.h>

const ApiInfo apis[API_COUNT] = {
    [API_HOST] = {"host", "the host", "host", "context"},
    [API_GL] = {"gl", "OpenGL", "gl", "group"},
    [API_CL] = {"cl", "OpenCL", "cl", "context"},
    [API_CUDA] = {"cuda", "CUDA", "cu", "context"},
};

const BridgeInfo bridges[BRIDGE_COUNT] = {
    [BRIDGE_CL_HOST] = {"cl-host", API_CL, .buffers = true, .acquired = true,
                        .abilities = ABLE(CL_INT64) | ABLE(CL_FLOAT) | ABLE(READ_WRITE_IMAGES) |
                                     ABLE(OUT_OF_ORDER) | ABLE(3D_WRITES)},
    [BRIDGE_GL_GL] = {"gl-gl", API_GL, .buffers = true, .images = true,
                      .companions = ONLY(CUDA_EGL) | ONLY(CL_EGL),
                      .abilities = ABLE(EGL_FENCES) | ABLE(NATIVE_FENCES) | ABLE(CLEAR_TEXTURE) |
                                   ABLE(COPY_IMAGE) | ABLE(GL_SHAPES)},
    [BRIDGE_CUDA_GL] = {"cuda-gl", API_CUDA, .buffers = true, .images = true, .acquired = true,
                        .companions = ONLY(CL_GL)},
    [BRIDGE_CL_GL] = {"cl-gl", API_CL, .buffers = true, .images = true, .acquired = true,
                      .companions = ONLY(CUDA_GL),
                      .abilities = ABLE(CL_GL_EVENT) | ABLE(GL_SYNC_FROM_CL) |
                                   ABLE(EGL_SYNC_FROM_CL) | ABLE(CL_GL_LEVELS)},
    [BRIDGE_CUDA_EGL] = {"cuda-egl", API_CUDA, .images = true, .egl = true,
                         .companions = ONLY(GL_GL) | ONLY(CL_EGL),
                         .abilities = ABLE(CUDA_EVENT_FROM_EGL) | ABLE(EGL_SYNC_FROM_CUDA)},
    [BRIDGE_CL_EGL] = {"cl-egl", API_CL, .images = true, .acquired = true, .egl = true,
                       .companions = ONLY(GL_GL) | ONLY(CUDA_EGL),
                       .abilities = ABLE(CL_EVENT_FROM_EGL) | ABLE(EGL_SYNC_FROM_CL) |
                                    ABLE(WRITABLE_CL_EGL)},
    [BRIDGE_EGL_STREAM] = {"egl-stream", API_CUDA, .images = true, .egl = true,
                           .abilities = ABLE(GL_CONSUMER)},
    [BRIDGE_OPAQUE_FD] = {"opaque-fd", API_GL, .buffers = true, .images = true,
                          .importers = 1U << API_CL | 1U << API_CUDA,
                          .abilities = ABLE(GL_SEMAPHORES) | ABLE(CL_IMPORT) | ABLE(CUDA_IMPORT) |
                                       ABLE(MAPPED_IMPORT)},
    [BRIDGE_DMA_BUF] = {"dma-buf", API_GL, .images = true, .egl = true,
                        .abilities = ABLE(NATIVE_FENCES) | ABLE(DMA_BUF_MMAP)},
};

static Bridge find_bridge(const char *name, size_t length) {
    Bridge bridge = 0;
    while (bridge < BRIDGE_COUNT && (strlen(bridges[bridge].name) != length ||
                                     strncasecmp(bridges[bridge].name, name, length) != 0))
        bridge++;
    return bridge;
}

bool bridge_set_parse(const char *list, BridgeSet *set, uint32_t line, Error *error) {
    do {
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        Bridge bridge = find_bridge(list, length);
        if (bridge == BRIDGE_COUNT) {
            Text names = {0};
            bridge_set_print(ALL_BRIDGES, &names);
            Suggestion nearest = {list, length};
            for (bridge = 0; bridge < BRIDGE_COUNT; bridge++)
                suggestion_offer(&nearest, bridges[bridge].name);
            error_set(error, line, "unknown bridge '%.*s': the bridges are %s; the nearest is '%s'",
                      (int)MIN(length, 40), list, text_string(&names), nearest.word);
            text_free(&names);
            return false;
        }
        *set |= 1U << bridge;
        list += length;
    } while (*list++);
    return true;
}

void bridge_set_print(BridgeSet set, Text *text) {
    const char *separator = "";
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (!bridge_set_has(set, bridge))
            continue;
        text_add(text, separator);
        text_add(text, bridges[bridge].name);
        separator = ",";
    }
}

unsigned bridge_set_apis(BridgeSet set) {
    unsigned needed = 0;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(set, bridge))
            needed |= 1U << API_GL | 1U << bridges[bridge].guest;
    return needed;
}
