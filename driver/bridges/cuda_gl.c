/* cuda-gl: a GL object registered with CUDA. To map is to acquire and to unmap is to release. */
#if HAVE_CUDA
#include "driver/bridges/cuda_gl_stall.h"
#include "driver/cuda/state.h"
#include "driver/gl/state.h"
#include "driver/script.h"

/* Every interop call needs the object's GL context current (CUGL-1). */
static CUstream enter(Lane *lane, uint32_t object, uint8_t timeline) {
    gl_enter(lane, lane->program->objects[object].home[API_GL]);
    return cuda_enter(lane, timeline);
}

static void open_bridge(Device *device __attribute__((unused)), Flavour *flavour) {
    flavour->shared_formats[BRIDGE_CUDA_GL] = COMMON_FORMATS;
}

static void share(Lane *lane, uint32_t index) {
    const Object *object = &lane->program->objects[index];
    CUgraphicsResource *resource = &lane->cuda->objects[index].resource;
    GLuint name = gl_name(lane, object->home[API_GL], index);
    enter(lane, index, object->home[API_CUDA]);
    if (object->kind == KIND_BUFFER)
        door_cuGraphicsGLRegisterBuffer(lane->door, resource, name,
                                        CU_GRAPHICS_REGISTER_FLAGS_NONE);
    else
        door_cuGraphicsGLRegisterImage(lane->door, resource, name, GL_TEXTURE_2D,
                                       CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST);
}

static void reshare(Lane *lane, uint32_t index) {
    CudaObject *object = &lane->cuda->objects[index];
    enter(lane, index, lane->program->objects[index].home[API_CUDA]);
    door_cuGraphicsUnregisterResource(lane->door, object->resource);
    *object = (CudaObject){0};
    share(lane, index);
}

static void acquire(Lane *lane, const Operation *operation) {
    Door *door = lane->door;
    Region whole = operation->step.target;
    CudaObject *object = &lane->cuda->objects[whole.object];
    CUstream stream = enter(lane, whole.object, operation->step.timeline);
    door_cuGraphicsMapResources(door, 1, &object->resource, stream);
    lane_hand_over(lane, whole.object, API_CUDA);
    /* Each map may give another pointer or array (CUGL-2). */
    *object = (CudaObject){object->resource};
    if (lane_object(lane, whole)->kind == KIND_IMAGE) {
        door_cuGraphicsSubResourceGetMappedArray(door, &object->array, object->resource, 0, 0);
        return;
    }
    size_t size = 0;
    door_cuGraphicsResourceGetMappedPointer(door, &object->pointer, &size, object->resource);
    if (door->script)
        script_line(door, "CHECK($w >= $n); /* from cuGraphicsResourceGetMappedPointer */", size,
                    lane_object(lane, whole)->width);
    if (size < lane_object(lane, whole)->width)
        door_fail(door, "cuGraphicsResourceGetMappedPointer",
                  "the mapping is smaller than the buffer", NULL);
}

static void release(Lane *lane, const Operation *operation) {
    uint32_t object = operation->step.target.object;
    CUstream stream = enter(lane, object, operation->step.timeline);
    door_cuGraphicsUnmapResources(lane->door, 1, &lane->cuda->objects[object].resource, stream);
    lane_hand_over(lane, object, API_GL);
}

static void unshare(Lane *lane, uint32_t object) {
    CUgraphicsResource resource = lane->cuda->objects[object].resource;
    uint8_t home = lane->program->objects[object].home[API_CUDA];
    if (!resource)
        return;
    cuda_destroy_surfaces(lane);
    CUstream stream = enter(lane, object, home);
    if (lane->owners[object] == API_CUDA) {
        door_cuGraphicsUnmapResources(lane->door, 1, &resource, stream);
        cuda_backend.drain(lane, home);
    }
    door_cuGraphicsUnregisterResource(lane->door, resource);
}

static Performer *const performers[ACTION_COUNT] = {
    [CUDA_ACQUIRE_GL] = acquire, [CUDA_RELEASE_GL] = release, [GL_STALL_UNMAP] = cuda_gl_stall};

const BridgeBackend cuda_gl_bridge = {.open = open_bridge,
                                      .begin = cuda_gl_prepare_stalls,
                                      .share = share,
                                      .reshare = reshare,
                                      .performers = performers,
                                      .unshare = unshare,
                                      .end = cuda_gl_end_stalls};
#endif
