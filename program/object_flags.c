#include "program/object_flags.h"

const char *const object_flag_names[OBJECT_FLAG_COUNT] = {
    "none",       "register-read-only", "map-read-only",   "gather",         "no-surface",
    "alloc-host", "host-read-only",     "host-write-only", "host-no-access",
};

bool object_flag_suits(const Object *object, Error *error) {
    bool is_image = object->kind == KIND_IMAGE;
    bool is_registered = object_has(object, BRIDGE_CUDA_GL);
    bool is_in_cl_alone = !object->bridges && object->home[API_CL] != NO_TIMELINE;
    const char *wanted = NULL;
    if (object->flag == OBJECT_FLAG_REGISTER_READ_ONLY || object->flag == OBJECT_FLAG_MAP_READ_ONLY)
        wanted = is_registered ? NULL : "cuda-gl objects";
    else if (object->flag == OBJECT_FLAG_GATHER)
        wanted = is_registered && is_image && object->layout.shape == SHAPE_2D
                     ? NULL
                     : "2d images on cuda-gl";
    else if (object->flag == OBJECT_FLAG_NO_SURFACE)
        wanted = is_registered && is_image ? NULL : "cuda-gl images";
    else if (object->flag == OBJECT_FLAG_ALLOC_HOST)
        wanted = is_in_cl_alone ? NULL : "OpenCL's own objects";
    else if (object->flag)
        wanted = is_in_cl_alone && !is_image ? NULL : "OpenCL's own buffers";
    return !wanted || error_set(error, object->line, "flag=%s is for %s",
                                object_flag_names[object->flag], wanted);
}

static bool allows_in_cuda(ObjectFlag flag, const Step *step, bool is_target) {
    bool is_read_only = flag == OBJECT_FLAG_REGISTER_READ_ONLY || flag == OBJECT_FLAG_MAP_READ_ONLY;
    return !(is_read_only && is_target && action_writes(step->action)) &&
           (!action_uses_surface(step->action, is_target) || flag == OBJECT_FLAG_MAP_READ_ONLY);
}

static bool allows_in_cl(ObjectFlag flag, Action action) {
    if (actions[action].verb == VERB_FILL && !action_has(action, TRAIT_UNIFORM))
        return object_flag_lets_host_write(flag);
    return actions[action].verb != VERB_CHECK || action == CL_CHECK_BUFFER ||
           action == CL_CHECK_IMAGE || object_flag_lets_host_read(flag);
}

bool object_flag_allows_step(const Object *object, const Step *step, bool is_target, Error *error) {
    Api api = actions[step->action].api;
    return !object->flag ||
           (api == API_CUDA ? allows_in_cuda(object->flag, step, is_target)
                            : api != API_CL || allows_in_cl(object->flag, step->action)) ||
           error_set(error, step->line, "%s may not use '%s' in this way: it has flag=%s",
                     actions[step->action].call, object->name, object_flag_names[object->flag]);
}
