/* cuda-gl: a GL object registered with CUDA. To map is to acquire and to unmap is to release. */
#if HAVE_CUDA
#include "driver/bridges/cuda_gl_stall.h"
#include "driver/cuda/state.h"
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"
#include "program/setup.h"

/* Every interop call needs the object's GL context current (CUGL-1). */
static CUstream enter(Lane *lane, uint32_t object, uint8_t timeline) {
    gl_enter(lane, lane->program->objects[object].home[API_GL]);
    return cuda_enter(lane, timeline);
}

static void open_bridge(Device *device __attribute__((unused)), GlConfig *gl_config) {
    gl_config->shared_formats[BRIDGE_CUDA_GL] = COMMON_FORMATS;
}

static unsigned register_flags(const Lane *lane, const Object *object) {
    if (object_has_setup(lane->program, object, SETUP_WRITE_DISCARD))
        return CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD;
    return object->flag == OBJECT_FLAG_REGISTER_READ_ONLY ? CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY
           : object->flag == OBJECT_FLAG_GATHER ? CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER
           : object->flag == OBJECT_FLAG_NO_SURFACE || object->kind == KIND_BUFFER
               ? CU_GRAPHICS_REGISTER_FLAGS_NONE
               : CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST;
}

static SharedHandle export_object(Lane *lane, uint32_t index) {
    return (SharedHandle){.name = gl_enter_home(lane, index)};
}

static void import_object(Lane *lane, uint32_t index, SharedHandle handle) {
    const Object *object = &lane->program->objects[index];
    CUgraphicsResource *resource = &lane->cuda->objects[index].resource;
    enter(lane, index, object->home[API_CUDA]);
    if (object->kind == KIND_BUFFER)
        call_cuGraphicsGLRegisterBuffer(lane->dispatch, resource, handle.name,
                                        register_flags(lane, object));
    else
        call_cuGraphicsGLRegisterImage(lane->dispatch, resource, handle.name,
                                       gl_target(object->layout.shape),
                                       register_flags(lane, object));
    if (object->flag == OBJECT_FLAG_MAP_READ_ONLY)
        call_cuGraphicsResourceSetMapFlags(lane->dispatch, *resource,
                                           CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY);
}

static void withdraw(Lane *lane, uint32_t index) {
    CudaObject *object = &lane->cuda->objects[index];
    enter(lane, index, lane->program->objects[index].home[API_CUDA]);
    call_cuGraphicsUnregisterResource(lane->dispatch, object->resource);
    *object = (CudaObject){0};
}

static void reimport(Lane *lane, uint32_t index) {
    withdraw(lane, index);
    import_object(lane, index, export_object(lane, index));
}

static void fetch_arrays(Lane *lane, uint32_t index) {
    CUarray *arrays = cuda_parts(lane, index);
    for (uint32_t i = 0; i < subresource_count(&lane->program->objects[index], API_CUDA); i++) {
        Region part = subresource_start(lane->program, index, API_CUDA, i);
        call_cuGraphicsSubResourceGetMappedArray(lane->dispatch, &arrays[i],
                                                 lane->cuda->objects[index].resource, part.layer,
                                                 part.level);
    }
}

typedef CUresult Transfer(Dispatch *, unsigned, CUgraphicsResource *, CUstream);

static void transfer(Lane *lane, const Operation *last, Transfer *call, Api owner) {
    CUgraphicsResource resources[MAX_OBJECTS];
    const Operation *first = last - last->joined;
    for (size_t i = 0; i <= last->joined; i++)
        resources[i] = lane->cuda->objects[first[i].step.target.object].resource;
    CUstream stream = enter(lane, last->step.target.object, last->step.timeline);
    call(lane->dispatch, last->joined + 1U, resources, stream);
    for (size_t i = 0; i <= last->joined; i++)
        lane_hand_over(lane, first[i].step.target.object, owner);
}

static void fetch_mapping(Lane *lane, Region whole) {
    Dispatch *dispatch = lane->dispatch;
    CudaObject *object = &lane->cuda->objects[whole.object];
    /* Each map may give another pointer or array (CUGL-2). */
    *object = (CudaObject){object->resource};
    if (lane_object(lane, whole)->kind == KIND_IMAGE) {
        fetch_arrays(lane, whole.object);
        return;
    }
    size_t size = 0;
    call_cuGraphicsResourceGetMappedPointer(dispatch, &object->pointer, &size, object->resource);
    if (dispatch->script)
        script_line(dispatch, "CHECK($w >= $n); /* from cuGraphicsResourceGetMappedPointer */",
                    size, lane_object(lane, whole)->width);
    if (size < lane_object(lane, whole)->width)
        dispatch_fail(dispatch, "cuGraphicsResourceGetMappedPointer",
                      "the mapping is smaller than the buffer", NULL);
}

static void acquire(Lane *lane, const Operation *last) {
    transfer(lane, last, call_cuGraphicsMapResources, API_CUDA);
    for (const Operation *operation = last - last->joined; operation <= last; operation++)
        fetch_mapping(lane, operation->step.target);
}

static void release(Lane *lane, const Operation *last) {
    transfer(lane, last, call_cuGraphicsUnmapResources, API_GL);
}

/* Flags can change only while the object is not mapped (CUGL-8). */
static void map_again(Lane *lane, const Operation *operation, unsigned flags) {
    release(lane, operation);
    call_cuGraphicsResourceSetMapFlags(
        lane->dispatch, lane->cuda->objects[operation->step.target.object].resource, flags);
    acquire(lane, operation);
}

static void discard(Lane *lane, const Operation *fill, StepFn *perform) {
    map_again(lane, fill, CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD);
    perform(lane, fill);
    map_again(lane, fill, CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE);
}

static void unshare(Lane *lane, uint32_t object) {
    CUgraphicsResource resource = lane->cuda->objects[object].resource;
    uint8_t home = lane->program->objects[object].home[API_CUDA];
    if (!resource)
        return;
    cuda_destroy_surfaces(lane);
    CUstream stream = enter(lane, object, home);
    if (lane->owners[object] == API_CUDA) {
        call_cuGraphicsUnmapResources(lane->dispatch, 1, &resource, stream);
        backend_CUDA.drain(lane, home);
    }
    call_cuGraphicsUnregisterResource(lane->dispatch, resource);
}

static StepFn *const step_fns[ACTION_COUNT] = {
    [CUDA_ACQUIRE_GL] = acquire, [CUDA_RELEASE_GL] = release, [GL_STALL_UNMAP] = cuda_gl_stall};

const BridgeBackend bridge_CUDA_GL = {.open = open_bridge,
                                      .begin = cuda_gl_stall_begin,
                                      .export_object = export_object,
                                      .import_object = import_object,
                                      .reimport = reimport,
                                      .withdraw = withdraw,
                                      .discard = discard,
                                      .step_fns = step_fns,
                                      .unshare = unshare,
                                      .end = cuda_gl_stall_end};
#endif
