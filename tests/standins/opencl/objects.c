/* Shared objects: making them, acquiring and releasing them, and when their data reaches GL. */
#include "tests/standins/opencl/standin.h"

#include <stdlib.h>

typedef struct {
    cl_mem memory;
    cl_context context;
    unsigned references;
    Route route;
    GlObject gl;
    Shape shape;
    bool read_only, acquired;
    void *bytes; /* on their way in or out; they last as long as `memory` */
    /* A release that GL has not seen yet: */
    cl_event release;
    EGLContext implicit;   /* the context whose commands it holds back, or NULL */
    Map queues, followers; /* the queues and the retained events that are ordered after it */
} Shared;

static Map objects;

static void CL_CALLBACK free_bytes(cl_mem memory __attribute__((unused)), void *bytes) {
    free(bytes);
}

/* What OpenCL makes of each of GL's targets. Any other is a 2D image. */
typedef struct {
    GLenum target;
    cl_gl_object_type source;
    cl_mem_object_type type;
} Kind;

static Kind kind_of(GlObject object) {
    static const Kind kinds[] = {
        {0, CL_GL_OBJECT_BUFFER, CL_MEM_OBJECT_BUFFER},
        {GL_RENDERBUFFER, CL_GL_OBJECT_RENDERBUFFER, CL_MEM_OBJECT_IMAGE2D},
        {GL_TEXTURE_1D, CL_GL_OBJECT_TEXTURE1D, CL_MEM_OBJECT_IMAGE1D},
        {GL_TEXTURE_1D_ARRAY, CL_GL_OBJECT_TEXTURE1D_ARRAY, CL_MEM_OBJECT_IMAGE1D_ARRAY},
        {GL_TEXTURE_2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {GL_TEXTURE_3D, CL_GL_OBJECT_TEXTURE3D, CL_MEM_OBJECT_IMAGE3D},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (kinds[i].target == object.target)
            return kinds[i];
    return (Kind){object.target, CL_GL_OBJECT_TEXTURE2D, CL_MEM_OBJECT_IMAGE2D};
}

static cl_mem create(cl_context context, cl_mem_flags flags, Route route, GlObject gl,
                     cl_int *status) {
    Shape shape = {0};
    if (flags != CL_MEM_READ_ONLY && flags != CL_MEM_WRITE_ONLY && flags != CL_MEM_READ_WRITE)
        return refuse_creation(status, CL_INVALID_VALUE, "the flags are not one kind of access");
    if (!gl.group)
        return refuse_creation(status, CL_INVALID_CONTEXT, "the context was not made from GL's");
    cl_int refusal = storage_describe(gl, &shape);
    if (refusal)
        return refuse_creation(status, refusal, "the share group has no such object to share");
    cl_image_desc image = {kind_of(gl).type, shape.sides[0], shape.sides[1], shape.sides[2],
                           shape.sides[gl.target == GL_TEXTURE_1D_ARRAY ? 1 : 2]};
    cl_mem memory = gl.target
                        ? below.clCreateImage(context, flags, &shape.format, &image, NULL, status)
                        : below.clCreateBuffer(context, flags, shape.size, NULL, status);
    if (!memory)
        return NULL;
    Shared *shared = malloc(sizeof *shared);
    *shared = (Shared){memory,
                       context,
                       1,
                       route,
                       gl,
                       shape,
                       .read_only = flags == CL_MEM_READ_ONLY,
                       .bytes = malloc(shape.size)};
    below.clSetMemObjectDestructorCallback(memory, free_bytes, shared->bytes);
    map_put(&objects, memory, shared);
    return memory;
}

static cl_mem from_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *status) {
    return create(context, flags, THROUGH_GL, (GlObject){group_of_cl(context), name}, status);
}

static cl_mem from_texture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level,
                           cl_GLuint name, cl_int *status) {
    if (target == GL_TEXTURE_CUBE_MAP || !is_texture((GlObject){.target = target}))
        return refuse_creation(status, CL_INVALID_VALUE, "that target cannot be shared");
    if (level && poses_as("embedded"))
        return refuse_creation(status, CL_INVALID_OPERATION, "only level 0 is shared");
    return create(context, flags, THROUGH_GL, (GlObject){group_of_cl(context), name, target, level},
                  status);
}

static cl_mem from_renderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint name,
                                cl_int *status) {
    return create(context, flags, THROUGH_GL,
                  (GlObject){group_of_cl(context), name, GL_RENDERBUFFER}, status);
}

static cl_mem from_image(cl_context context, CLeglDisplayKHR display, CLeglImageKHR image,
                         cl_mem_flags flags, const cl_egl_image_properties_khr *properties,
                         cl_int *status) {
    const GlObject *source = image_source(image);
    if (!source || !display)
        return refuse_creation(status, CL_INVALID_EGL_OBJECT_KHR, "that is no EGLImage");
    if ((properties && *properties) || (flags != CL_MEM_READ_ONLY && poses_as("read-only-egl")))
        return refuse_creation(status, CL_INVALID_VALUE, "unsupported flags or properties");
    return create(context, flags, THROUGH_EGL, *source, status);
}

static void forget_release(Shared *shared) {
    while (shared->followers.count)
        below.clReleaseEvent(shared->followers.entries[--shared->followers.count].key);
    shared->queues.count = 0;
    shared->release = NULL;
    shared->implicit = NULL;
}

static void deliver(Shared *shared) {
    below.clWaitForEvents(1, &shared->release);
    if (!shared->read_only)
        storage_write(shared->gl, &shared->shape, shared->bytes);
    forget_release(shared);
}

static bool follows(const Shared *shared, cl_command_queue queue, cl_uint wait_count,
                    const cl_event *waits) {
    bool found = map_get(&shared->queues, queue);
    for (cl_uint i = 0; i < wait_count; i++)
        found = found || map_get(&shared->followers, waits[i]);
    return found;
}

void objects_follow(cl_command_queue queue, WAIT_PARAMETERS) {
    LOCK_TO_END_OF_BLOCK;
    for (size_t i = 0; i < objects.count; i++) {
        Shared *shared = objects.entries[i].value;
        if (!follows(shared, queue, wait_count, waits))
            continue;
        map_put(&shared->queues, queue, queue);
        if (event && below.clRetainEvent(*event) == CL_SUCCESS)
            map_put(&shared->followers, *event, *event);
    }
}

void objects_deliver(const void *awaited) {
    LOCK_TO_END_OF_BLOCK;
    for (size_t i = 0; i < objects.count; i++) {
        Shared *shared = objects.entries[i].value;
        if (map_get(&shared->queues, awaited) || map_get(&shared->followers, awaited))
            deliver(shared);
    }
}

bool objects_touch(GlObject touched) {
    LOCK_TO_END_OF_BLOCK;
    for (size_t i = 0; i < objects.count; i++) {
        Shared *shared = objects.entries[i].value;
        if (shared->gl.group != touched.group || shared->gl.name != touched.name ||
            is_texture(shared->gl) != is_texture(touched) || !shared->gl.target != !touched.target)
            continue;
        if (shared->acquired)
            return false;
        if (shared->release && shared->implicit == eglGetCurrentContext())
            deliver(shared);
    }
    return true;
}

cl_int objects_admit(cl_mem object) {
    LOCK_TO_END_OF_BLOCK;
    const Shared *shared = map_get(&objects, object);
    if (!shared || shared->acquired)
        return CL_SUCCESS;
    return error_set(shared->route == THROUGH_EGL ? CL_EGL_RESOURCE_NOT_ACQUIRED_KHR
                                                  : CL_INVALID_OPERATION,
                     "a command uses an object that is not acquired");
}

/* The GL context that an acquire or a release is ordered with, unasked (CLGL-4, CLGL-8). */
static EGLContext implicit_context(const Shared *shared) {
    EGLContext current = eglGetCurrentContext();
    return shared->route == THROUGH_GL && !poses_as("no-events") &&
                   group_of_gl(current) == shared->gl.group
               ? current
               : NULL;
}

static void copy_in(Shared *shared, cl_command_queue queue) {
    const Shape *shape = &shared->shape;
    const size_t origin[] = {0, 0, 0};
    /* If it follows a release that GL never saw, OpenCL's copy is the newer one. */
    bool current = follows(shared, queue, 0, NULL);
    forget_release(shared);
    if (current)
        return;
    if (implicit_context(shared))
        REAL(glFinish)();
    storage_read(shared->gl, shape, shared->bytes);
    if (shared->gl.target)
        below.clEnqueueWriteImage(queue, shared->memory, CL_FALSE, origin, shared->shape.sides, 0,
                                  0, shared->bytes, 0, NULL, NULL);
    else
        below.clEnqueueWriteBuffer(queue, shared->memory, CL_FALSE, 0, shape->size, shared->bytes,
                                   0, NULL, NULL);
}

static void copy_out(Shared *shared, cl_command_queue queue) {
    const size_t origin[] = {0, 0, 0};
    if (shared->gl.target)
        below.clEnqueueReadImage(queue, shared->memory, CL_FALSE, origin, shared->shape.sides, 0, 0,
                                 shared->bytes, 0, NULL, &shared->release);
    else
        below.clEnqueueReadBuffer(queue, shared->memory, CL_FALSE, 0, shared->shape.size,
                                  shared->bytes, 0, NULL, &shared->release);
    map_put(&shared->followers, shared->release, shared->release);
    map_put(&shared->queues, queue, queue);
    shared->implicit = implicit_context(shared);
}

static cl_int admit_transfer(Route route, bool acquires, cl_command_queue queue, cl_uint count,
                             const cl_mem *list) {
    cl_context context = NULL;
    below.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    if (!count != !list)
        return error_set(CL_INVALID_VALUE, "the count and the list disagree");
    for (cl_uint i = 0; i < count; i++) {
        const Shared *shared = map_get(&objects, list[i]);
        if (!shared || shared->route != route)
            return error_set(route == THROUGH_GL ? CL_INVALID_GL_OBJECT : CL_INVALID_EGL_OBJECT_KHR,
                             "the object is not shared in that way");
        if (shared->context != context)
            return error_set(CL_INVALID_CONTEXT, "the object is another context's");
        if (shared->acquired == acquires)
            return error_set(CL_INVALID_OPERATION, acquires ? "the object is acquired already"
                                                            : "the object is not acquired");
    }
    return CL_SUCCESS;
}

static cl_int transfer(Route route, bool acquires, cl_command_queue queue, cl_uint count,
                       const cl_mem *list, WAIT_PARAMETERS) {
    LOCK_TO_END_OF_BLOCK;
    /* CLGL-5 and CLEGL-4 */
    unsigned links = (acquires ? 1U << THROUGH_GL : 0) | 1U << THROUGH_EGL;
    cl_int status = admit_transfer(route, acquires, queue, count, list);
    status = status ? status : events_admit(wait_count, waits, links & 1U << route);
    status = status ? status : below.clEnqueueMarkerWithWaitList(queue, wait_count, waits, NULL);
    /* A barrier with the list itself would meet pocl-barrier-replaces-barrier. */
    status = status ? status : below.clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
    if (status)
        return status;
    objects_follow(queue, wait_count, waits, NULL);
    for (cl_uint i = 0; i < count; i++) {
        Shared *shared = map_get(&objects, list[i]);
        (acquires ? copy_in : copy_out)(shared, queue);
        shared->acquired = acquires;
    }
    if (!event)
        return CL_SUCCESS;
    status = below.clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
    objects_follow(queue, 0, NULL, event);
    if (!acquires)
        event_mark(*event, EVENT_RELEASE, route);
    return status;
}

#define TRANSFER(name, route, acquires)                                                            \
    static cl_int name(cl_command_queue queue, cl_uint count, const cl_mem *list,                  \
                       WAIT_PARAMETERS) {                                                          \
        return transfer(route, acquires, queue, count, list, WAITS);                               \
    }
TRANSFER(acquire_gl, THROUGH_GL, true)
TRANSFER(release_gl, THROUGH_GL, false)
TRANSFER(acquire_egl, THROUGH_EGL, true)
TRANSFER(release_egl, THROUGH_EGL, false)

static cl_int retain(cl_mem memory) {
    LOCK_TO_END_OF_BLOCK;
    Shared *shared = map_get(&objects, memory);
    if (shared)
        shared->references++;
    return below.clRetainMemObject(memory);
}

static cl_int let_go(cl_mem memory) {
    LOCK_TO_END_OF_BLOCK;
    Shared *shared = map_get(&objects, memory);
    if (shared && shared->references == 1 && shared->acquired)
        return error_set(CL_INVALID_OPERATION, "an object is dropped while it is acquired");
    if (shared && !--shared->references) {
        if (shared->release)
            deliver(shared);
        free(shared->queues.entries);
        free(shared->followers.entries);
        free(map_take(&objects, memory));
    }
    return below.clReleaseMemObject(memory);
}

static cl_int get_object_info(cl_mem memory, cl_gl_object_type *type, cl_GLuint *name) {
    const Shared *shared = map_get(&objects, memory);
    if (!shared || shared->route != THROUGH_GL)
        return error_set(CL_INVALID_GL_OBJECT, "the object was not made from GL's");
    if (type)
        *type = kind_of(shared->gl).source;
    if (name)
        *name = shared->gl.name;
    return CL_SUCCESS;
}

static cl_int get_texture_info(cl_mem memory, cl_gl_texture_info name, size_t room, void *result,
                               size_t *size) {
    const Shared *shared = map_get(&objects, memory);
    if (!shared || shared->route != THROUGH_GL || !is_texture(shared->gl))
        return error_set(CL_INVALID_GL_OBJECT, "the object was not made from a GL texture");
    if (name != CL_GL_TEXTURE_TARGET && name != CL_GL_MIPMAP_LEVEL)
        return CL_INVALID_VALUE;
    GLenum value = name == CL_GL_TEXTURE_TARGET ? shared->gl.target : (GLenum)shared->gl.level;
    return answer(&value, sizeof value, room, result, size);
}

void objects_install(cl_icd_dispatch *table) {
    table->clCreateFromGLBuffer = from_buffer;
    table->clCreateFromGLTexture = from_texture;
    table->clCreateFromGLRenderbuffer = from_renderbuffer;
    table->clCreateFromEGLImageKHR = from_image;
    table->clEnqueueAcquireGLObjects = acquire_gl;
    table->clEnqueueReleaseGLObjects = release_gl;
    table->clEnqueueAcquireEGLObjectsKHR = acquire_egl;
    table->clEnqueueReleaseEGLObjectsKHR = release_egl;
    table->clRetainMemObject = retain;
    table->clReleaseMemObject = let_go;
    table->clGetGLObjectInfo = get_object_info;
    table->clGetGLTextureInfo = get_texture_info;
}
