/* Creates, reads and destroys a lane's OpenCL objects. */
#include "base/memory.h"
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"
#include "program/object_flags.h"
#include "program/overrun.h"

#include <stdlib.h>
#include <string.h>

static void begin(Lane *lane) {
    lane->cl = memory_zeroed(1, sizeof *lane->cl);
    lane->cl->objects = memory_zeroed(lane->program->object_count, sizeof(cl_mem));
    lane->cl->parts = memory_zeroed(lane->program->object_count, sizeof(cl_mem *));
    for (uint32_t i = 0; i < lane->program->object_count; i++)
        if (cl_part_count(lane, i) > 1)
            lane->cl->parts[i] = memory_zeroed(cl_part_count(lane, i), sizeof(cl_mem));
    lane->cl->releasers = memory_zeroed(lane->program->object_count, sizeof(cl_command_queue));
    lane->cl->events = memory_zeroed(lane->program->sync_count, sizeof(cl_event));
    lane->cl->event_contexts = memory_zeroed(lane->program->sync_count, sizeof(cl_context));
}

static void attach(Lane *lane, uint8_t index, const uint8_t *log, size_t size) {
    ClTimeline *timeline = &lane->cl->timelines[index];
    ClContext *context = cl_context_of(lane, index);
    cl_int status = 0;
    *timeline = (ClTimeline){context};
    context->users++;
    if (queue_is_out_of_order(lane->program, index))
        cl_attach_out_of_order(lane, index, log);
    else
        timeline->queue = cl_queue_at(lane->device, context, lane_rank(lane, index));
    cl_prepare_launches(lane, index);
    cl_prepare_stalls(lane, index);
    host_log_prepare(&timeline->host_log, lane, index, log, size);
    if (size && !timeline->out_of_order)
        timeline->log = call_clCreateBuffer(lane->dispatch, context->handle, CL_MEM_COPY_HOST_PTR,
                                            size, (void *)log, &status);
}

static void create(Lane *lane, uint32_t index) {
    static const cl_mem_flags flagged[OBJECT_FLAG_COUNT] = {
        [OBJECT_FLAG_ALLOC_HOST] = CL_MEM_ALLOC_HOST_PTR,
        [OBJECT_FLAG_HOST_READ_ONLY] = CL_MEM_HOST_READ_ONLY,
        [OBJECT_FLAG_HOST_WRITE_ONLY] = CL_MEM_HOST_WRITE_ONLY,
        [OBJECT_FLAG_HOST_NO_ACCESS] = CL_MEM_HOST_NO_ACCESS,
    };
    const Object *object = &lane->program->objects[index];
    cl_context context = cl_home(lane, index)->context->handle;
    cl_image_format format = cl_format(object->format);
    cl_mem_flags flags = cl_access_flags(object->access) | flagged[object->flag];
    ImageShape form = object->layout.shape;
    size_t layers = shapes[form].has_layers ? object_layers(object, 0) : 0;
    cl_image_desc shape = {cl_image_type(form), object->width,
                           shapes[form].is_flat ? 0 : object->height, form == SHAPE_3D ? layers : 0,
                           form == SHAPE_3D ? 0 : layers};
    cl_int status = 0;
    lane->cl->objects[index] =
        object->kind == KIND_BUFFER
            ? call_clCreateBuffer(lane->dispatch, context, flags,
                                  object->width + overrun_padding(lane->program, index), NULL,
                                  &status)
            : call_clCreateImage(lane->dispatch, context, flags, &format, &shape, NULL, &status);
}

/* With no flags, a view has the access of its buffer. */
static void create_view(Lane *lane, size_t index) {
    const View *view = &lane->program->views[index];
    cl_mem buffer = lane->cl->objects[view->of.object];
    cl_buffer_region range = {view->of.x, view->of.width};
    cl_image_format format = cl_format(view->format);
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, view_whole(lane->program, index).width};
    cl_int status = 0;
    shape.buffer = buffer;
    lane->cl->views[index] =
        view->kind == VIEW_SUB_BUFFER
            ? call_clCreateSubBuffer(lane->dispatch, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &range, &status)
            : call_clCreateImage(lane->dispatch, cl_home(lane, view->of.object)->context->handle, 0,
                                 &format, &shape, NULL, &status);
}

void cl_release_views(Lane *lane, uint32_t object) {
    for (size_t i = 0; i < lane->program->view_count; i++) {
        if (lane->cl->views[i] && lane->program->views[i].of.object == object)
            cl_drop_view(lane, i);
    }
}

/* The extent of all layers of a part of an image. */
typedef struct {
    size_t sides[3];
} Box;

static Box box_of(const Lane *lane, Region part) {
    const Object *image = lane_object(lane, part);
    size_t layers = object_layers(image, part.level) / subresources_per_level(image, API_CL);
    return image->layout.shape == SHAPE_1D_ARRAY ? (Box){{part.width, layers, 1}}
                                                 : (Box){{part.width, part.height, layers}};
}

/* Recycled memory may hold the right answer, which a copy that skips bytes would then give. */
static cl_mem new_buffer(Dispatch *dispatch, const ClTimeline *timeline, size_t size,
                         const uint8_t *initial) {
    cl_int status = 0;
    return call_clCreateBuffer(dispatch, timeline->context->handle, CL_MEM_COPY_HOST_PTR, size,
                               (void *)initial, &status);
}

static void write_object(Lane *lane, uint32_t index, const uint8_t *bytes) {
    Dispatch *dispatch = lane->dispatch;
    Region whole = region_whole(lane->program, index);
    Box box = box_of(lane, whole);
    const ClTimeline *home = cl_home(lane, index);
    cl_mem object = lane->cl->objects[index];
    if (!object_flag_lets_host_write(lane_object(lane, whole)->flag)) {
        cl_mem copy = new_buffer(dispatch, home, whole.width, bytes);
        call_clEnqueueCopyBuffer(dispatch, home->queue, copy, object, 0, 0, whole.width,
                                 NO_WAIT_LIST);
        call_clReleaseMemObject(dispatch, copy);
    } else if (lane_object(lane, whole)->kind == KIND_BUFFER) {
        call_clEnqueueWriteBuffer(dispatch, home->queue, object, CL_FALSE, 0, whole.width, bytes,
                                  NO_WAIT_LIST);
    } else {
        call_clEnqueueWriteImage(dispatch, home->queue, object, CL_FALSE, ORIGIN(whole), box.sides,
                                 0, 0, bytes, NO_WAIT_LIST);
    }
}

/* Reads what the timeline's last command puts in the buffer, and releases that. */
static void read_by_mapping(Dispatch *dispatch, const ClTimeline *timeline, cl_mem buffer,
                            size_t size, uint8_t *bytes) {
    cl_command_queue queue = timeline->queue;
    cl_int status = 0;
    if (timeline->out_of_order)
        call_clFinish(dispatch, queue);
    void *mapped = call_clEnqueueMapBuffer(dispatch, queue, buffer, CL_TRUE, CL_MAP_READ, 0, size,
                                           NO_WAIT_LIST, &status);
    if (mapped)
        dispatch_copy(dispatch, bytes, mapped, size);
    call_clEnqueueUnmapMemObject(dispatch, queue, buffer, mapped, NO_WAIT_LIST);
    call_clFinish(dispatch, queue);
    call_clReleaseMemObject(dispatch, buffer);
}

static void read_buffer(Dispatch *dispatch, const ClTimeline *timeline, cl_mem buffer,
                        size_t offset, size_t size, int path, uint8_t *bytes) {
    if (!path) {
        call_clEnqueueReadBuffer(dispatch, timeline->queue, buffer, CL_TRUE, offset, size, bytes,
                                 NO_WAIT_LIST);
        return;
    }
    cl_mem copy = new_buffer(dispatch, timeline, size, bytes);
    call_clEnqueueCopyBuffer(dispatch, timeline->queue, buffer, copy, offset, 0, size,
                             NO_WAIT_LIST);
    read_by_mapping(dispatch, timeline, copy, size, bytes);
}

static void read_log(Lane *lane, uint8_t index, size_t offset, size_t size, int path,
                     uint8_t *bytes) {
    const ClTimeline *timeline = &lane->cl->timelines[index];
    if (timeline->out_of_order)
        for (const ClSlot *slot = cl_slot_at(timeline, offset);
             slot < timeline->slots.items + timeline->slots.count && slot->offset < offset + size;
             slot++)
            read_buffer(lane->dispatch, timeline, slot->buffer, 0, slot->size, path,
                        bytes + (slot->offset - offset));
    else
        read_buffer(lane->dispatch, timeline, timeline->log, offset, size, path, bytes);
    host_log_add(&timeline->host_log, lane, offset, size, path, bytes);
}

static void read_part(Lane *lane, Region part, int path, uint8_t *bytes) {
    Dispatch *dispatch = lane->dispatch;
    Box box = box_of(lane, part);
    size_t size = box.sides[0] * box.sides[1] * box.sides[2] * lane_surface(lane, part).texel;
    const ClTimeline *home = cl_home(lane, part.object);
    cl_mem image = *cl_memory_of(lane, part);
    if (!path) {
        call_clEnqueueReadImage(dispatch, home->queue, image, CL_TRUE, ORIGIN((Region){0}),
                                box.sides, 0, 0, bytes, NO_WAIT_LIST);
        return;
    }
    cl_mem copy = new_buffer(dispatch, home, size, bytes);
    call_clEnqueueCopyImageToBuffer(dispatch, home->queue, image, copy, ORIGIN((Region){0}),
                                    box.sides, 0, NO_WAIT_LIST);
    read_by_mapping(dispatch, home, copy, size, bytes);
}

/* Both paths have to copy a buffer that the host may not read, so the second copies by another
 * call. */
static void read_hidden_buffer(Lane *lane, uint32_t index, int path, uint8_t *bytes) {
    const ClTimeline *home = cl_home(lane, index);
    Region whole = region_whole(lane->program, index);
    cl_mem buffer = lane->cl->objects[index];
    if (!path) {
        read_buffer(lane->dispatch, home, buffer, 0, whole.width, 1, bytes);
        return;
    }
    cl_mem copy = new_buffer(lane->dispatch, home, whole.width, bytes);
    call_clEnqueueCopyBufferRect(lane->dispatch, home->queue, buffer, copy, ORIGIN(whole),
                                 ORIGIN(whole), EXTENT(whole), 0, 0, 0, 0, NO_WAIT_LIST);
    read_by_mapping(lane->dispatch, home, copy, whole.width, bytes);
}

static const char *read_call(const Lane *lane __attribute__((unused)), const Object *object) {
    if (object && object->kind == KIND_IMAGE)
        return "clEnqueueReadImage";
    return !object || object_flag_lets_host_read(object->flag) ? "clEnqueueReadBuffer"
                                                               : "clEnqueueCopyBuffer";
}

static void read_object(Lane *lane, uint32_t index, int path, uint8_t *bytes) {
    const Object *object = &lane->program->objects[index];
    if (!object_flag_lets_host_read(object->flag)) {
        read_hidden_buffer(lane, index, path, bytes);
        return;
    }
    if (object->kind == KIND_BUFFER) {
        read_buffer(lane->dispatch, cl_home(lane, index), lane->cl->objects[index], 0,
                    object->width, path, bytes);
        return;
    }
    for (uint32_t i = 0; i < cl_part_count(lane, index); i++) {
        Region part = subresource_start(lane->program, index, API_CL, i);
        read_part(lane, part, path, bytes + lane_surface(lane, part).start);
    }
}

static void count_references(Lane *lane, const ClTimeline *timeline) {
    Dispatch *dispatch = lane->dispatch;
    cl_uint of_context = 0;
    cl_uint of_queue = 0;
    if (dispatch->script) {
        script_line(dispatch, "count_references($w, $w);", (Word)timeline->context->handle,
                    (Word)timeline->queue);
        return;
    }
    call_clGetContextInfo(dispatch, timeline->context->handle, CL_CONTEXT_REFERENCE_COUNT,
                          sizeof of_context, &of_context, NULL);
    call_clGetCommandQueueInfo(dispatch, timeline->queue, CL_QUEUE_REFERENCE_COUNT, sizeof of_queue,
                               &of_queue, NULL);
    lane->device->references += of_context + of_queue;
}

static void end(Lane *lane) {
    ClLane *cl = lane->cl;
    cl_release_events(lane);
    for (uint32_t i = 0; i < lane->program->object_count; i++) {
        cl_release_views(lane, i);
        cl_drop_memory(lane->dispatch, cl->objects[i]);
        free(cl->parts[i]);
    }
    for (size_t i = 0; i < lane->program->timeline_count; i++) {
        cl_drop_memory(lane->dispatch, cl->timelines[i].log);
        for (size_t j = 0; j < cl->timelines[i].slots.count; j++)
            cl_drop_memory(lane->dispatch, cl->timelines[i].slots.items[j].buffer);
        if (cl->timelines[i].context)
            cl->timelines[i].context->users--;
        free(cl->timelines[i].slots.items);
        free(cl->timelines[i].waits);
        host_log_free(&cl->timelines[i].host_log);
    }
    for (size_t i = 0; lane->program->measures_leaks && i < lane->program->timeline_count; i++)
        if (cl->timelines[i].context && cl->timelines[i].queue)
            count_references(lane, &cl->timelines[i]);
    free(cl->objects);
    free(cl->parts);
    free(cl->releasers);
    free(cl->events);
    free(cl->event_contexts);
    free(cl);
    lane->cl = NULL;
    cl_trim_gl_contexts(lane->device);
}

const Backend backend_CL = {
    .advice = "install an OpenCL driver; on Debian, the package pocl-opencl-icd gives one that "
              "needs no GPU",
    .list = cl_list,
    .open = cl_open,
    .begin = begin,
    .attach = attach,
    .create = create,
    .create_view = create_view,
    .query = cl_check_queries,
    .drop_view = cl_drop_view,
    .churn = cl_churn,
    .write = write_object,
    .step_fns = cl_step_fns,
    .renew = cl_recreate,
    .drain = cl_drain,
    .read_log = read_log,
    .read = read_object,
    .read_call = read_call,
    .tidy = cl_release_events,
    .end = end,
};
