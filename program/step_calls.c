#include "program/step_calls.h"

#include "program/surface.h"

#include <strings.h>

const char *step_call(Action action, size_t index) {
    const ActionInfo *info = &actions[action];
    if (action_has(action, TRAIT_NO_CALL) || index > MAX_OTHER_CALLS)
        return NULL;
    return index ? info->other_calls[index - 1] : info->call;
}

const char *step_main_call(const Program *program, const Step *step) {
    Action action = step->action;
    if (!action_has(action, TRAIT_BY_DIMENSIONS))
        return actions[action].call;
    unsigned dimensions = shape_dimensions(region_surface(program, step->target).shape);
    return dimensions == 2 ? actions[action].call : actions[action].other_calls[dimensions == 3];
}

bool step_makes_call(Action action, const char *call) {
    for (size_t i = 0; step_call(action, i); i++)
        if (strcasecmp(step_call(action, i), call) == 0)
            return true;
    return false;
}

bool call_is_made_unasked(const char *call) {
    for (size_t row = 0; row < ACTION_COUNT; row++)
        for (size_t i = 0; i < actions[row].unasked; i++)
            if (strcasecmp(step_call((Action)row, i), call) == 0)
                return true;
    return false;
}

/* NULL if the bridge has none. */
static const char *sharing_call(const Object *object, Bridge bridge) {
    const BridgeInfo *info = &bridges[bridge];
    return info->renderbuffer_call && object->layout.shape == SHAPE_RENDERBUFFER
               ? info->renderbuffer_call
               : info->sharing_calls[object->kind == KIND_IMAGE];
}

const char *acquire_sharing_call(const Program *program, const Step *acquire) {
    return sharing_call(&program->objects[acquire->target.object],
                        (Bridge)__builtin_ctz(actions[acquire->action].bridges));
}

const char *object_main_call(const Object *object) {
    bool is_image = object->kind == KIND_IMAGE;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (object_has(object, bridge) && sharing_call(object, bridge))
            return sharing_call(object, bridge);
    return object->egl_image ? "eglCreateImage"
                             : apis[object_origin(object)].making_calls[is_image];
}

const char *view_main_call(const View *view) {
    static const char *const calls[VIEW_KIND_COUNT] = {"clCreateSubBuffer", "clCreateImage",
                                                       "glTexBufferRange", "glTextureView"};
    return calls[view->kind];
}
