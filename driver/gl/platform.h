/* What EGL and GLX each do to give GL its contexts. Private to driver/gl/. */
#pragma once

#include "driver/gl/state.h"

typedef struct {
    /* Initializes up to MAX_DEVICES displays and returns how many, or says why there is none.
     * `wanted` is the device that the caller will look for among them, or NULL. */
    size_t (*find)(Dispatch *dispatch, Platform platform, const DeviceInfo *wanted,
                   GlDisplay *displays, Error *error);
    /* OpenGL 4.5 or OpenGL ES 3.1, or later. */
    void *(*create_context)(Dispatch *dispatch, const GlDisplay *display, Profile profile,
                            void *share, unsigned options);
    /* NULL releases the current context. */
    bool (*make_current)(Dispatch *dispatch, const GlDisplay *display, Profile profile,
                         void *context);
    void (*destroy_context)(Dispatch *dispatch, const GlDisplay *display, void *context);
} WindowSystem;

extern const WindowSystem egl_system, glx_system;

static inline const WindowSystem *window_system(Platform platform) {
    return platform == PLATFORM_GLX ? &glx_system : &egl_system;
}
