/* Asks OpenCL what an object or view is, and fails the dispatcher unless that is what was made. */
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"
#include "program/overrun.h"

#include <stdio.h>

typedef cl_int Query(Dispatch *dispatch, cl_mem object, cl_uint name, size_t size, void *value,
                     size_t *size_given);

static void expect(Dispatch *dispatch, Query *query, cl_mem object, cl_uint name,
                   const char *spelled, size_t wanted) {
    const char *call = query == call_clGetImageInfo ? "clGetImageInfo" : "clGetMemObjectInfo";
    char error[sizeof dispatch->failure.error];
    char detail[sizeof error];
    size_t value = 0;
    if (dispatch->script) {
        script_line(dispatch, "CL_REPORTS($s, $w, $s, $w);", call, (Word)object, spelled, wanted);
        return;
    }
    query(dispatch, object, name, sizeof value, &value, NULL);
    if (value == wanted)
        return;
    snprintf(error, sizeof error, "a wrong %s", spelled);
    snprintf(detail, sizeof detail, "It is %zu, and not %zu.", value, wanted);
    dispatch_fail(dispatch, call, error, detail);
}

#define EXPECT(query, name, wanted)                                                                \
    expect(lane->dispatch, call_##query, object, name, #name, wanted)

void cl_check_queries(Lane *lane, Region whole) {
    cl_mem object = *cl_memory_of(lane, whole);
    Surface surface = lane_surface(lane, whole);
    if (surface.kind == KIND_BUFFER) {
        EXPECT(clGetMemObjectInfo, CL_MEM_SIZE,
               surface.width +
                   (whole.view ? 0 : overrun_padding_in(lane->program, whole.object, API_CL)));
        if (whole.view)
            EXPECT(clGetMemObjectInfo, CL_MEM_OFFSET, region_view(lane->program, whole)->of.x);
        return;
    }
    size_t layers = object_layers(lane_object(lane, whole), whole.level);
    EXPECT(clGetImageInfo, CL_IMAGE_ELEMENT_SIZE, surface.texel);
    EXPECT(clGetImageInfo, CL_IMAGE_WIDTH, surface.width);
    if (!shapes[surface.shape].is_flat)
        EXPECT(clGetImageInfo, CL_IMAGE_HEIGHT, surface.height);
    if (surface.shape == SHAPE_3D)
        EXPECT(clGetImageInfo, CL_IMAGE_DEPTH, layers);
    else if (shapes[surface.shape].has_layers)
        EXPECT(clGetImageInfo, CL_IMAGE_ARRAY_SIZE, layers);
}

bool cl_image_has_format(Dispatch *dispatch, cl_mem image, cl_image_format wanted) {
    cl_image_format found = {0};
    call_clGetImageInfo(dispatch, image, CL_IMAGE_FORMAT, sizeof found, &found, NULL);
    return found.image_channel_order == wanted.image_channel_order &&
           found.image_channel_data_type == wanted.image_channel_data_type;
}
