#include "driver/exec/breach_arguments.h"

#include "base/memory.h"
#include "base/status.h"
#include "driver/cl/calls.h"
#include "driver/gl/calls.h"
#include "program/overrun.h"

#include <string.h>

#define CL_VALUE "CL_INVALID_VALUE"
#define CL_GL_OBJECT "CL_INVALID_GL_OBJECT"
#define CUDA_VALUE "CUDA_ERROR_INVALID_VALUE"
#define GL_VALUE "GL_INVALID_VALUE"
#define GL_OPERATION "GL_INVALID_OPERATION"

/* Where a call takes something, and its error for a wrong one. */
typedef struct {
    uint8_t index;
    const char *error;
    bool is_triple; /* behind a pointer; otherwise y and z are the next arguments */
} Slot;

typedef struct {
    const char *call;
    Slot source, target, size;
    Slot other; /* flags or a pointer */
    Word wrong; /* the flags that take their place; or what is added to the pointer */
    const char *overlap, *twice;
    Slot host; /* of a call that makes an object, and has not been told to use host memory */
} Parameters;

#define AT(index)                                                                                  \
    { index, CL_VALUE }
#define TRIPLE(index)                                                                              \
    { index, CL_VALUE, true }

#define BOTH_ACCESSES (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)

// clang-format off
static const Parameters table[] = {
    {"glBufferSubData",      .target = {1, GL_VALUE}, {2, GL_VALUE}},
    {"glClearBufferSubData", .target = {2, GL_VALUE}, {3, GL_VALUE}},
    {"glCopyBufferSubData",  {2, GL_VALUE}, {3, GL_VALUE}, {4, GL_VALUE}, .overlap = GL_VALUE},
    {"glGetBufferSubData",   {1, GL_VALUE}, .size = {2, GL_VALUE}},
    {"glMapBufferRange",     {1, GL_VALUE}, {1, GL_VALUE}, .other = {3, GL_OPERATION}, 0,
                             .twice = GL_OPERATION},
    {"glTexSubImage1D",      {6, GL_OPERATION}, {2, GL_VALUE}, {3, GL_VALUE}},
    {"glTexSubImage2D",      {8, GL_OPERATION}, {2, GL_VALUE}, {4, GL_VALUE}},
    {"glTexSubImage3D",      {10, GL_OPERATION}, {2, GL_VALUE}, {5, GL_VALUE}},
    {"glCopyTexSubImage1D",  .target = {2, GL_VALUE}, {5, GL_VALUE}},
    {"glCopyTexSubImage2D",  .target = {2, GL_VALUE}, {6, GL_VALUE}},
    {"glCopyTexSubImage3D",  .target = {2, GL_VALUE}, {7, GL_VALUE}},
    {"glClearTexSubImage",   .target = {2, GL_OPERATION}},
    {"glCopyImageSubData",   {3, GL_VALUE}, {9, GL_VALUE}},
    {"glGetTextureSubImage", {2, GL_VALUE}, {11, GL_OPERATION}, {5, GL_VALUE}},
    {"glReadPixels",         .target = {6, GL_OPERATION}, {2, GL_VALUE}},
    {"glDrawArrays",         .size = {2, GL_VALUE}},
    {"glBlitFramebuffer",    .other = {8, GL_VALUE}, GL_COLOR_BUFFER_BIT | 1},
    {"glFenceSync",          .other = {1, GL_VALUE}, 1},
    {"glWaitSync",           .other = {1, GL_VALUE}, 1},
    {"glClientWaitSync",     .other = {1, GL_VALUE}, 2},
    {"glBufferData",         .size = {1, GL_VALUE}, {3, "GL_INVALID_ENUM"}, GL_DYNAMIC_COPY + 1},
    {"glTexImage2D",         .size = {3, GL_VALUE}, {5, GL_VALUE}, 2},
    {"glTexStorage2D",       .size = {3, GL_VALUE}, {1, GL_VALUE}, 0, .twice = GL_OPERATION},
    {"glTexBufferRange",     .size = {4, GL_VALUE}},
    {"glTextureView",        .size = {4, GL_VALUE}},
    {"eglWaitSync",          .other = {2, "EGL_BAD_PARAMETER"}, 1},

    {"clEnqueueWriteBuffer",       .target = AT(3)},
    {"clEnqueueFillBuffer",        .target = AT(4), AT(5)},
    {"clEnqueueWriteImage",        .target = TRIPLE(3), TRIPLE(4)},
    {"clEnqueueFillImage",         .target = TRIPLE(3), TRIPLE(4)},
    {"clEnqueueCopyBuffer",        AT(3), AT(4), .overlap = "CL_MEM_COPY_OVERLAP"},
    {"clEnqueueCopyImage",         TRIPLE(3), TRIPLE(4), TRIPLE(5), .overlap = "CL_MEM_COPY_OVERLAP"},
    {"clEnqueueWriteBufferRect",   .target = TRIPLE(3), TRIPLE(5)},
    {"clEnqueueCopyBufferRect",    TRIPLE(3), TRIPLE(4), TRIPLE(5)},
    {"clEnqueueCopyBufferToImage", AT(3), TRIPLE(4), TRIPLE(5)},
    {"clEnqueueCopyImageToBuffer", TRIPLE(3), AT(5), TRIPLE(4)},
    {"clEnqueueNDRangeKernel",     .size = {2, "CL_INVALID_WORK_DIMENSION"}},
    {"clEnqueueReadBuffer",        AT(3)},
    {"clEnqueueReadBufferRect",    TRIPLE(3), .size = TRIPLE(5)},
    {"clEnqueueReadImage",         TRIPLE(3), .size = TRIPLE(4)},
    {"clEnqueueMapBuffer",         AT(4), AT(4), AT(5)},
    {"clEnqueueMapImage",          TRIPLE(4), TRIPLE(4), TRIPLE(5)},
    {"clCreateBuffer",             .size = {2, "CL_INVALID_BUFFER_SIZE"}, AT(1), BOTH_ACCESSES,
                                   .host = {3, "CL_INVALID_HOST_PTR"}},
    {"clCreateImage",              .other = AT(1), BOTH_ACCESSES, .host = {4, "CL_INVALID_HOST_PTR"}},
    {"clCreateSubBuffer",          .size = AT(3)},
    {"clCreateFromGLBuffer",       {2, CL_GL_OBJECT}, .other = AT(1), BOTH_ACCESSES},
    {"clCreateFromGLRenderbuffer", {2, CL_GL_OBJECT}, .other = AT(1), BOTH_ACCESSES},
    {"clCreateFromGLTexture",      {4, CL_GL_OBJECT}, .other = AT(1), BOTH_ACCESSES},
    {"clEnqueueUnmapMemObject",    .other = AT(2), 1},
    {"clEnqueueMarkerWithWaitList"},
    {"clEnqueueBarrierWithWaitList"},
    {"clEnqueueAcquireGLObjects",     .size = AT(1)},
    {"clEnqueueReleaseGLObjects",     .size = AT(1)},
    {"clEnqueueAcquireEGLObjectsKHR", .size = AT(1)},
    {"clEnqueueReleaseEGLObjectsKHR", .size = AT(1)},

    {"cuGraphicsMapResources",   .twice = "CUDA_ERROR_ALREADY_MAPPED"},
    {"cuGraphicsUnmapResources", .twice = "CUDA_ERROR_NOT_MAPPED"},
    {"cuGraphicsSubResourceGetMappedArray", {2, CUDA_VALUE}, .size = {3, CUDA_VALUE}},
};
// clang-format on

/* One breach under way. */
typedef struct {
    CallFilter filter;
    const Program *program;
    const Step *step;
    const Parameters *parameters;
    Word arguments[MAX_ARGUMENTS];
    size_t triple[3];
    cl_buffer_region range;
    const uint8_t *staged;
} InvalidCall;

/* The first of the slot's values, in the invalid call's own copy. */
static Word *values_of(InvalidCall *invalid, Slot slot) {
    if (!slot.is_triple)
        return &invalid->arguments[slot.index];
    memcpy(invalid->triple, (const void *)invalid->arguments[slot.index], sizeof invalid->triple);
    invalid->arguments[slot.index] = (Word)invalid->triple;
    return invalid->triple;
}

static const char *move_operand(InvalidCall *invalid) {
    const Step *step = invalid->step;
    const BreachInfo *info = &breaches[step->breach];
    Slot slot = info->of_target ? invalid->parameters->target : invalid->parameters->source;
    Surface surface =
        region_surface(invalid->program, info->of_target ? step->target : step->source);
    Word *start = values_of(invalid, slot);
    /* A rectangle's origin may be in a later row and layer. */
    if (surface.kind == KIND_BUFFER && slot.is_triple)
        start[AXIS_Y] = start[AXIS_LAYER] = 0;
    if (surface.kind == KIND_IMAGE && step->breach == BREACH_OVERLAP &&
        !shapes[surface.shape].is_flat)
        start[AXIS_Y] = step->source.y;
    bool is_row = info->axis == AXIS_LAYER && surface.shape == SHAPE_1D_ARRAY;
    start[is_row ? AXIS_Y : info->axis] = (Word)breach_start(invalid->program, step, step->breach);
    return step->breach == BREACH_OVERLAP ? invalid->parameters->overlap : slot.error;
}

static const char *invalidate_view(InvalidCall *invalid) {
    const View *view = breached_view(invalid->program, invalid->step);
    const Object *object = &invalid->program->objects[view->of.object];
    Word *changed = values_of(invalid, invalid->parameters->size);
    size_t too_long = object->width - view->of.x + 1 +
                      overrun_padding_in(invalid->program, view->of.object, view_api(view->kind));
    bool ends_late = invalid->step->breach == BREACH_VIEW_END;
    invalid->range = ends_late ? (cl_buffer_region){view->of.x, too_long}
                               : (cl_buffer_region){view->of.x + 1, view->of.width - 1};
    *changed = view->kind == VIEW_SUB_BUFFER ? (Word)&invalid->range
               : view->kind == VIEW_TEXTURE  ? object->layout.last_level + 1U
                                             : too_long;
    return ends_late ? invalid->parameters->size.error : "CL_MISALIGNED_SUB_BUFFER_OFFSET";
}

/* Changes the invalid call's arguments, and returns the error that they must get. */
static const char *invalidate(InvalidCall *invalid, const Call *call) {
    const Parameters *parameters = invalid->parameters;
    Breach breach = invalid->step->breach;
    bool is_cl = actions[invalid->step->action].api == API_CL;
    if (cl_has_wait_list(call))
        cl_wait_list_of(call, invalid->arguments)[2] = 0;
    switch (breach) {
    case BREACH_SIZE:
        *values_of(invalid, parameters->size) = is_cl ? 0 : (Word)-1;
        return parameters->size.error;
    case BREACH_ALIGNMENT:
        --*values_of(invalid, parameters->size);
        return parameters->size.error;
    case BREACH_WAIT_LIST:
        *cl_wait_list_of(call, invalid->arguments) = !*cl_wait_list_of(call, invalid->arguments);
        return "CL_INVALID_EVENT_WAIT_LIST";
    case BREACH_SHARE_NAME:
        *values_of(invalid, parameters->source) = 0;
        return parameters->source.error;
    case BREACH_MAPPED_LAYER:
    case BREACH_MAPPED_LEVEL:
        *values_of(invalid, breach == BREACH_MAPPED_LAYER ? parameters->source : parameters->size) =
            (Word)breach_start(invalid->program, invalid->step, breach);
        return parameters->size.error;
    case BREACH_FLAGS:
    case BREACH_SHARE_FLAGS:
        *values_of(invalid, parameters->other) = parameters->wrong;
        return parameters->other.error;
    case BREACH_VIEW_END:
    case BREACH_VIEW_START:
        return invalidate_view(invalid);
    case BREACH_POINTER:
        if (parameters->host.error) {
            *values_of(invalid, parameters->host) = (Word)invalid->staged;
            return parameters->host.error;
        }
        *values_of(invalid, parameters->other) += parameters->wrong;
        return parameters->other.error;
    case BREACH_TWICE:
        return parameters->twice;
    default:
        return move_operand(invalid);
    }
}

static void pass_invalid(InvalidCall *invalid, Dispatch *dispatch, const Call *call,
                         const Word *arguments) {
    memcpy(invalid->arguments, arguments, call->count * sizeof(Word));
    Refusal refusal = {"breach", breach_names[invalid->step->breach], invalidate(invalid, call)};
    /* GL keeps only its first error, and an earlier call's would pass for the invalid call's. */
    if (call->group == CALLS_GL)
        call_glGetError(dispatch);
    dispatch_pass_invalid(dispatch, call, invalid->arguments, &refusal);
}

static bool is_named(const Call *call, const char *name) {
    size_t length = strlen(name);
    return strncmp(call->name, name, length) == 0 &&
           (!call->name[length] || strcmp(call->name + length, "EXT") == 0);
}

static bool take(Dispatch *dispatch, const Call *call, Word *arguments, Word *result) {
    InvalidCall *invalid = (InvalidCall *)dispatch->filter;
    if (!is_named(call, invalid->parameters->call))
        return false;
    dispatch->filter = NULL;
    if (invalid->step->breach != BREACH_TWICE)
        pass_invalid(invalid, dispatch, call, arguments);
    *result = dispatch_pass(dispatch, call, arguments);
    if (invalid->step->breach == BREACH_TWICE)
        pass_invalid(invalid, dispatch, call, arguments);
    return true;
}

void breach_perform(Lane *lane, const Operation *operation, StepFn *step_fn) {
    const char *call = breached_call(lane->program, &operation->step);
    InvalidCall invalid = {
        {take}, lane->program, &operation->step, .staged = lane_staged(lane, operation)};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (strcmp(table[i].call, call) == 0)
            invalid.parameters = &table[i];
    if (!invalid.parameters)
        fatal("nothing breaches %s", call);
    lane->dispatch->filter = &invalid.filter;
    step_fn(lane, operation);
    if (lane->dispatch->filter && !lane->dispatch->failed)
        fatal("a step did not call %s, which it was to breach", call);
    lane->dispatch->filter = NULL;
}
