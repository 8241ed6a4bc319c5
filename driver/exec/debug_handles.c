#include "driver/exec/debug_handles.h"

#include "driver/cl/state.h"
#include "driver/gl/state.h"
#include "program/print.h"

#if HAVE_CUDA
#include "driver/cuda/state.h"
#endif

static void add_handle(const char *type, uintptr_t handle, Text *text) {
    if (handle)
        text_format(text, ", %s 0x%llx", type, (unsigned long long)handle);
}

static void inspect_timeline(const Lane *lane, uint8_t timeline, Text *text) {
    Api api = lane->program->timelines[timeline].api;
    text_format(text, "  %-8s timeline", timeline_name(lane->program, timeline).text);
    if (api == API_GL && lane->gl->contexts[timeline])
        add_handle(lane->platform == PLATFORM_GLX ? "GLXContext" : "EGLContext",
                   (uintptr_t)lane->gl->contexts[timeline]->handle, text);
    if (api == API_CL)
        add_handle("cl_command_queue", (uintptr_t)lane->cl->timelines[timeline].queue, text);
#if HAVE_CUDA
    if (api == API_CUDA)
        add_handle("CUstream", (uintptr_t)lane->cuda->timelines[timeline].stream, text);
#endif
    text_add(text, "\n");
}

static void inspect_in_gl(const Lane *lane, uint32_t index, Text *text) {
    const Object *object = &lane->program->objects[index];
    const GlObject *held = &lane->gl->objects[index];
    for (unsigned group = 0; group < MAX_CONTEXTS; group++) {
        if (held->names[group])
            text_format(text, ", GL %s %u",
                        object->kind == KIND_BUFFER                  ? "buffer"
                        : object->layout.shape == SHAPE_RENDERBUFFER ? "renderbuffer"
                                                                     : "texture",
                        held->names[group]);
        if (held->names[group] && object_spans_groups(object))
            text_format(text, " in group %u", group);
    }
    add_handle("EGLImage", (uintptr_t)held->image, text);
}

static void inspect_object(const Lane *lane, uint32_t index, Text *text) {
    const Object *object = &lane->program->objects[index];
    if (object->kind == KIND_BUFFER)
        text_format(text, "  %-8s %u bytes", object->name, object->width);
    else
        text_format(text, "  %-8s ", object->name);
    if (object->kind == KIND_IMAGE)
        print_shape(object, text);
    if (object->home[API_GL] != NO_TIMELINE)
        inspect_in_gl(lane, index, text);
    if (object->home[API_CL] != NO_TIMELINE)
        add_handle("cl_mem", (uintptr_t)*cl_parts(lane, index), text);
#if HAVE_CUDA
    if (object->home[API_CUDA] != NO_TIMELINE) {
        const CudaObject *held = &lane->cuda->objects[index];
        add_handle("CUgraphicsResource", (uintptr_t)held->resource, text);
        /* A mapping's address means nothing once it is unmapped. */
        if (!object_has(object, BRIDGE_CUDA_GL) || lane->owners[index] == API_CUDA) {
            add_handle("CUdeviceptr", (uintptr_t)held->pointer, text);
            add_handle("CUarray", (uintptr_t)*cuda_parts(lane, index), text);
        }
    }
#endif
    add_handle("host address", (uintptr_t)lane->hosted[index], text);
    text_add(text, "\n");
}

void debug_handles_print(const Lane *lane, Text *text) {
    for (size_t i = HOST_TIMELINE + 1; i < lane->program->timeline_count; i++)
        if (lane->used >> i & 1U)
            inspect_timeline(lane, (uint8_t)i, text);
    for (uint32_t i = 0; i < lane->program->object_count; i++)
        inspect_object(lane, i, text);
}
