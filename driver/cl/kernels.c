/* Builds the kernels of `launch` steps when a context first needs them, and launches them. */
#include "base/memory.h"
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"
#include "kernels/sources.h"

enum { MAX_DIMENSIONS = 16, GROUP_SIDE = 8 };
/* A driver may compile from nothing, on a loaded machine. */
enum { BUILD_ALLOWANCE_SECONDS = 60 };
enum { TYPED_FLOAT = 8 };

static const struct {
    const char *source;
    const char *names[MAX_PROGRAM_KERNELS];
} families[KERNELS_SHAPED + 1] = {
    [KERNELS_PLAIN] = {source_launch_cl,
                       {"buffer_u8", "buffer_u16", "buffer_u32", "image_uint", "image_sint",
                        "image_unorm", "image_snorm", "image_half", "image_float"}},
    [KERNELS_TYPED] = {source_typed_cl,
                       {"typed_uchar", "typed_char", "typed_ushort", "typed_short", "typed_uint",
                        "typed_int", "typed_ulong", "typed_long", [TYPED_FLOAT] = "typed_float"}},
    [KERNELS_READ_WRITE] = {source_read_write_cl,
                            {"read_write_uint", "read_write_sint", "read_write_unorm",
                             "read_write_snorm", "read_write_half", "read_write_float"}},
    [KERNELS_SAMPLED] = {source_sampled_cl,
                         {"sampled_uint", "sampled_sint", "sampled_unorm", "sampled_snorm",
                          "sampled_half", "sampled_float"}},
    [KERNELS_SHAPED] = {source_shaped_cl,
                        {"shaped_uint", "shaped_sint", "shaped_unorm", "shaped_snorm",
                         "shaped_half", "shaped_float"}},
};

typedef struct {
    ClKernelFamily family;
    size_t index;
} Choice;

/* `joined`: the kernel performs the step before as well. */
static Choice choose(const Lane *lane, const Step *step, bool joined) {
    Surface target = lane_surface(lane, step->target);
    size_t channel = formats[target.format].type;
    ImageShape shape = subresource_shape(target.shape, API_CL);
    if (step->action == CL_LAUNCH_READ_WRITE)
        return (Choice){KERNELS_READ_WRITE, channel};
    if (step->action == CL_SAMPLE)
        return (Choice){KERNELS_SAMPLED, channel};
    if (step->action == CL_LAUNCH_IMAGE && shape != SHAPE_2D)
        return (Choice){(ClKernelFamily)(KERNELS_SHAPED + shape), channel};
    if (step->action == CL_LAUNCH_IMAGE)
        return (Choice){KERNELS_PLAIN, ELEMENT_SIZES + channel};
    size_t size_log2 = (size_t)__builtin_ctz(step->element);
    if (!joined && !step_is_typed(step))
        return (Choice){KERNELS_PLAIN, size_log2};
    if (step->number == NUMBER_FLOAT)
        return (Choice){KERNELS_TYPED, TYPED_FLOAT};
    return (Choice){KERNELS_TYPED, 2 * size_log2 + (step->number == NUMBER_SIGNED)};
}

static const char *options_for(const Device *device, ClKernelFamily family) {
    static const char *const of_shapes[SHAPE_COUNT] = {
        [SHAPE_1D] = "-DIMAGE=image1d_t -DFLAT",
        [SHAPE_1D_ARRAY] = "-DIMAGE=image1d_array_t -DFLAT -DLAYERED",
        [SHAPE_2D_ARRAY] = "-DIMAGE=image2d_array_t -DLAYERED",
        [SHAPE_3D] = "-DIMAGE=image3d_t -DLAYERED",
        [SHAPE_BUFFER] = "-DIMAGE=image1d_buffer_t -DFLAT",
    };
    if (family >= KERNELS_SHAPED)
        return of_shapes[family - KERNELS_SHAPED];
    if (family == KERNELS_READ_WRITE)
        return device->cl->major_version > 2 ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
    return family == KERNELS_TYPED && device->description.capabilities.abilities & ABLE(CL_INT64)
               ? "-DHAS_INT64"
               : "";
}

void cl_build(Device *device, ClContext *context, ClKernelFamily family) {
    Dispatch *dispatch = device->dispatch;
    if (context->programs[family])
        return;
    const char *sources[] = {source_common_cl, families[MIN(family, KERNELS_SHAPED)].source};
    cl_int status = 0;
    uint32_t allowance = dispatch->breadcrumb->allowance;
    dispatch->breadcrumb->allowance = allowance + BUILD_ALLOWANCE_SECONDS;
    cl_program program = call_clCreateProgramWithSource(dispatch, context->handle,
                                                        COUNT_OF(sources), sources, NULL, &status);
    if (call_clBuildProgram(dispatch, program, 1, &device->cl->handle, options_for(device, family),
                            NULL, NULL) == CL_SUCCESS) {
        context->programs[family] = program;
    } else {
        static char log[1 << 16];
        call_clGetProgramBuildInfo(dispatch, program, device->cl->handle, CL_PROGRAM_BUILD_LOG,
                                   sizeof log - 1, log, NULL);
        call_clReleaseProgram(dispatch, program);
        dispatch_fail_in_driver(dispatch, "clBuildProgram", "refused", log);
    }
    dispatch->breadcrumb->allowance = allowance;
}

/* One size for all launches of a kernel, because PoCL compiles it again for each. */
static size_t choose_group_side(Dispatch *dispatch, cl_device_id device, cl_kernel kernel) {
    size_t items[MAX_DIMENSIONS] = {0};
    size_t size = 0;
    if (dispatch->script) {
        script_line(dispatch, "require_work_group($w, $n);", (Word)kernel, GROUP_SIDE * GROUP_SIDE);
        return GROUP_SIDE;
    }
    call_clGetDeviceInfo(dispatch, device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items,
                         NULL);
    call_clGetKernelWorkGroupInfo(dispatch, kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof size,
                                  &size, NULL);
    size_t side = GROUP_SIDE;
    while (side > 1 && (side * side > MIN(size, items[0]) || side > items[1]))
        side /= 2;
    return side;
}

static void prepare(Device *device, ClContext *context, uint8_t thread, Choice choice) {
    ClKernel *kernel = &context->kernels[thread][choice.family][choice.index];
    cl_int status = 0;
    if (kernel->handle)
        return;
    cl_build(device, context, choice.family);
    kernel->handle = call_clCreateKernel(
        device->dispatch, context->programs[choice.family],
        families[MIN(choice.family, KERNELS_SHAPED)].names[choice.index], &status);
    kernel->group_side = choose_group_side(device->dispatch, device->cl->handle, kernel->handle);
}

/* Compiling between two steps would outlast any race. */
void cl_prepare_launches(Lane *lane, uint8_t timeline) {
    const Step *steps = lane->program->steps;
    for (size_t i = 0; i < lane->program->step_count && !lane->dispatch->failed; i++)
        if (steps[i].timeline == timeline && actions[steps[i].action].verb == VERB_LAUNCH &&
            steps[i].action != CL_LAUNCH_WITH_NEXT)
            prepare(lane->device, lane->cl->timelines[timeline].context, steps[i].thread,
                    choose(lane, &steps[i], i && steps[i - 1].action == CL_LAUNCH_WITH_NEXT));
}

static void set_arguments(Lane *lane, cl_kernel kernel, ClKernelFamily family, const Step *step,
                          const Step *joined) {
    Dispatch *dispatch = lane->dispatch;
    LaunchArguments a = lane_launch_arguments(lane, step);
    cl_int4 origins = {{a.source_x, a.source_y, a.target_x, a.target_y}};
    cl_int2 extent = {{a.width, a.height}};
    cl_uint4 op = {{a.is_xor, a.constant, a.mask,
                    family == KERNELS_TYPED ? 1U << step->vector_log2 : a.excess}};
    cl_uint index = 0;
    if (family != KERNELS_READ_WRITE)
        call_clSetKernelArg(dispatch, kernel, index++, sizeof(cl_mem),
                            cl_memory_of(lane, step->source));
    call_clSetKernelArg(dispatch, kernel, index++, sizeof(cl_mem),
                        cl_memory_of(lane, step->target));
    call_clSetKernelArg(dispatch, kernel, index++, sizeof origins, &origins);
    call_clSetKernelArg(dispatch, kernel, index++, sizeof extent, &extent);
    call_clSetKernelArg(dispatch, kernel, index++, sizeof op, &op);
    if (family >= KERNELS_SHAPED) {
        cl_int2 layers = {{(cl_int)step->source.layer, (cl_int)step->target.layer}};
        call_clSetKernelArg(dispatch, kernel, index, sizeof layers, &layers);
    }
    if (family == KERNELS_SAMPLED) {
        cl_int4 sampled = {
            {(cl_int)step->source.width, (cl_int)step->source.height, step->channel}};
        call_clSetKernelArg(dispatch, kernel, index, sizeof sampled, &sampled);
    }
    if (family != KERNELS_TYPED)
        return;
    const Step *second = joined ? joined : step;
    cl_uint4 extra = {{joined != NULL, second->target.x / step_vector_size(step), second->amount}};
    call_clSetKernelArg(dispatch, kernel, index++, sizeof(cl_mem),
                        cl_memory_of(lane, second->target));
    call_clSetKernelArg(dispatch, kernel, index, sizeof extra, &extra);
}

void cl_launch(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    if (step->action == CL_LAUNCH_WITH_NEXT)
        return;
    bool joined =
        operation > lane->plan->operations && operation[-1].step.action == CL_LAUNCH_WITH_NEXT;
    ClCommand command = cl_command_begin(lane, operation);
    Choice choice = choose(lane, step, joined);
    const ClKernel *kernel =
        &command.timeline->context->kernels[step->thread][choice.family][choice.index];
    set_arguments(lane, kernel->handle, choice.family, step, joined ? &operation[-1].step : NULL);

    bool image = step->action != CL_LAUNCH_BUFFER;
    uint32_t width = step->target.width / (image ? 1 : step_vector_size(step));
    size_t side = kernel->group_side;
    size_t local[] = {image ? side : side * side, side};
    size_t global[] = {groups_for(width, (uint32_t)local[0]) * local[0],
                       groups_for(step->target.height, (uint32_t)side) * side};
    call_clEnqueueNDRangeKernel(QUEUE(command), kernel->handle, image ? 2 : 1, NULL, global, local,
                                WAIT_LIST(command));
    cl_command_end(&command);
}
