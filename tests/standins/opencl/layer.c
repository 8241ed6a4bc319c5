/* The layer's entry points, what it says of the device, and contexts. */
#include "tests/standins/opencl/standin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cl_icd_dispatch below;
static cl_icd_dispatch ours;
static Map context_groups;
pthread_mutex_t standin_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void map_put(Map *map, void *key, void *value) {
    LOCK_TO_END_OF_BLOCK;
    map_take(map, key);
    map->entries = reallocarray(map->entries, map->count + 1, sizeof *map->entries);
    if (!map->entries)
        abort();
    map->entries[map->count].key = key;
    map->entries[map->count++].value = value;
}

void *map_get(const Map *map, const void *key) {
    LOCK_TO_END_OF_BLOCK;
    for (size_t i = 0; i < map->count; i++)
        if (map->entries[i].key == key)
            return map->entries[i].value;
    return NULL;
}

void *map_take(Map *map, const void *key) {
    LOCK_TO_END_OF_BLOCK;
    for (size_t i = 0; i < map->count; i++) {
        if (map->entries[i].key == key) {
            void *value = map->entries[i].value;
            map->entries[i] = map->entries[--map->count];
            return value;
        }
    }
    return NULL;
}

bool poses_as(const char *pose) {
    const char *poses = getenv("FENCEPOST_STANDIN");
    return poses && strstr(poses, pose);
}

cl_int error_set(cl_int code, const char *why) {
    fprintf(stderr, "OpenCL stand-in: %s\n", why);
    return code;
}

void *refuse_creation(cl_int *status, cl_int code, const char *why) {
    error_set(code, why);
    if (status)
        *status = code;
    return NULL;
}

cl_int answer(const void *value, size_t size, size_t room, void *result, size_t *result_size) {
    if (result && room < size)
        return CL_INVALID_VALUE;
    if (result)
        memcpy(result, value, size);
    if (result_size)
        *result_size = size;
    return CL_SUCCESS;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *result,
                              size_t *size) {
    static const char embedded[] = "EMBEDDED_PROFILE";
    if (name == CL_DEVICE_PROFILE && poses_as("embedded"))
        return answer(embedded, sizeof embedded, room, result, size);
    if (name == CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS && poses_as("embedded"))
        return answer(&(cl_uint){0}, sizeof(cl_uint), room, result, size);
    if (name != CL_DEVICE_NAME && name != CL_DEVICE_EXTENSIONS)
        return below.clGetDeviceInfo(device, name, room, result, size);
    char text[1 << 13];
    const char *prefix =
        name == CL_DEVICE_NAME ? "sharing stand-in over "
        : poses_as("unlisted") ? ""
        : poses_as("no-events")
            ? "cl_khr_gl_sharing cl_khr_egl_image "
            : "cl_khr_gl_sharing cl_khr_egl_image cl_khr_gl_event cl_khr_egl_event ";
    size_t length = (size_t)snprintf(text, sizeof text, "%s", prefix);
    cl_int status = below.clGetDeviceInfo(device, name, sizeof text - length, text + length, NULL);
    return status ? status : answer(text, strlen(text) + 1, room, result, size);
}

static cl_program create_program(cl_context context, cl_uint count, const char **sources,
                                 const size_t *lengths, cl_int *status) {
    enum { MAX_SOURCES = 8 };
    const char *all[MAX_SOURCES + 1] = {"#pragma GCC poison long ulong\n"};
    if (!poses_as("embedded") || lengths || count > MAX_SOURCES)
        return below.clCreateProgramWithSource(context, count, sources, lengths, status);
    memcpy(all + 1, sources, count * sizeof *sources);
    return below.clCreateProgramWithSource(context, count + 1, all, NULL, status);
}

static void *property(const cl_context_properties *properties, cl_context_properties name) {
    for (; properties && *properties; properties += 2)
        if (*properties == name)
            return (void *)properties[1];
    return NULL;
}

static cl_context
create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
               void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *data,
               cl_int *status) {
    EGLContext gl = property(properties, CL_GL_CONTEXT_KHR);
    if (gl && poses_as("no-gl-context"))
        return refuse_creation(status, CL_INVALID_OPERATION, "no context is made from GL's");
    if (gl && (!group_of_gl(gl) || !property(properties, CL_EGL_DISPLAY_KHR)))
        return refuse_creation(status, CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR,
                               "the properties name no EGL context and display");
    const cl_context_properties plain[] = {
        CL_CONTEXT_PLATFORM, (cl_context_properties)property(properties, CL_CONTEXT_PLATFORM), 0};
    cl_context context =
        below.clCreateContext(plain[1] ? plain : NULL, count, devices, notify, data, status);
    map_put(&context_groups, context, group_of_gl(gl));
    return context;
}

EGLContext group_of_cl(cl_context context) {
    return map_get(&context_groups, context);
}

static void *find_function(cl_platform_id platform, const char *wanted) {
#define OFFER(name)                                                                                \
    if (strcmp(wanted, #name) == 0)                                                                \
    return (void *)ours.name
    OFFER(clCreateEventFromEGLSyncKHR);
    OFFER(clCreateEventFromGLsyncKHR);
    OFFER(clCreateFromEGLImageKHR);
    OFFER(clEnqueueAcquireEGLObjectsKHR);
    OFFER(clEnqueueReleaseEGLObjectsKHR);
    return below.clGetExtensionFunctionAddressForPlatform(platform, wanted);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    return answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    cl_uint known = sizeof below / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&below, target_dispatch, *num_entries_ret * sizeof(void *));
    ours = below;
    ours.clGetDeviceInfo = get_device_info;
    ours.clCreateContext = create_context;
    ours.clCreateProgramWithSource = create_program;
    ours.clGetExtensionFunctionAddressForPlatform = find_function;
    objects_install(&ours);
    commands_install(&ours);
    events_install(&ours);
    *layer_dispatch_ret = &ours;
    return CL_SUCCESS;
}
