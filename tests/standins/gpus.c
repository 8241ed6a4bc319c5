/* Makes llvmpipe and PoCL pass for two NVIDIA GPUs. As on the real ones, OpenCL shows only the GPU
 * of CUDA_VISIBLE_DEVICES, and EGL shows both. A UUID is the machine's last letter and the GPU's
 * number. Preload build/tests/gpus-standin.so.
 *
 *     GPUS_LACK=cl or gl   that API shows its CPU driver instead
 *     GPUS_LOST=PATH       both do, in a process that starts once the path exists
 *     GPUS_FATAL_SIZE=N    making an OpenCL buffer of that size crashes
 *     GPUS_NETWORK=1       every file system passes for NFS
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define REAL_GL(name) ((__typeof__(name))eglGetProcAddress(#name))
#define GPU_NAME "Pretend GPU"

enum { DEVICE_UUID_KHR = 0x106A, UUID_SIZE = 16, NFS_TYPE = 0x6969, REST_MICROSECONDS = 20000 };

static bool has_cl;
static char second_device;
static EGLDisplay second_display;

static void make_uuid(long gpu, void *uuid) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    memset(uuid, 0xee, UUID_SIZE);
    memcpy(uuid, (char[]){host[strlen(host) - 1], (char)gpu}, 2);
}

static EGLBoolean list_devices(EGLint most, EGLDeviceEXT *devices, EGLint *count) {
    if (!REAL_GL(eglQueryDevicesEXT)(most, devices, count) || !*count)
        return EGL_FALSE;
    /* Mesa lists its software device last. */
    devices[0] = devices[*count - 1];
    devices[1] = &second_device;
    *count = 2;
    return EGL_TRUE;
}

static EGLDisplay get_display(EGLenum platform, void *native, const EGLint *attributes) {
    if (native != &second_device)
        return REAL_GL(eglGetPlatformDisplayEXT)(platform, native, attributes);
    second_display = REAL_GL(eglGetPlatformDisplayEXT)(EGL_PLATFORM_SURFACELESS_MESA,
                                                       EGL_DEFAULT_DISPLAY, attributes);
    return second_display;
}

static const GLubyte *get_string(GLenum name) {
    return name == GL_RENDERER ? (const GLubyte *)GPU_NAME : REAL_GL(glGetString)(name);
}

static void get_uuid(GLenum name __attribute__((unused)), GLuint index __attribute__((unused)),
                     GLubyte *uuid) {
    make_uuid(eglGetCurrentDisplay() == second_display, uuid);
}

static cl_int answer(const void *value, size_t size, size_t room, void *place, size_t *needed) {
    if (needed)
        *needed = size;
    if (place && room < size)
        return CL_INVALID_VALUE;
    if (place)
        memcpy(place, value, size);
    return CL_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void *place,
                         size_t *needed) {
    static const char name[] = "NVIDIA, pretended";
    return has_cl && query == CL_PLATFORM_NAME
               ? answer(name, sizeof name, room, place, needed)
               : REAL(clGetPlatformInfo)(platform, query, room, place, needed);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void *place,
                       size_t *needed) {
    static const char extensions[] = "cl_khr_device_uuid";
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    char uuid[UUID_SIZE];
    switch (has_cl ? query : 0) {
    case CL_DEVICE_NAME:
        return answer(GPU_NAME, sizeof GPU_NAME, room, place, needed);
    case CL_DEVICE_TYPE:
        return answer(&(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type), room, place,
                      needed);
    case CL_DEVICE_EXTENSIONS:
        return answer(extensions, sizeof extensions, room, place, needed);
    case DEVICE_UUID_KHR:
        make_uuid(visible ? strtol(visible, NULL, 10) : 0, uuid);
        return answer(uuid, sizeof uuid, room, place, needed);
    default:
        return REAL(clGetDeviceInfo)(device, query, room, place, needed);
    }
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status) {
    const char *fatal = getenv("GPUS_FATAL_SIZE");
    if (fatal && strtoull(fatal, NULL, 10) == size)
        abort();
    return REAL(clCreateBuffer)(context, flags, size, host, status);
}

/* Several such GPUs run at once, and should leave the processors to other tests. */
cl_int clReleaseMemObject(cl_mem object) {
    usleep(REST_MICROSECONDS);
    return REAL(clReleaseMemObject)(object);
}

int fstatfs(int file, struct statfs *system) {
    int status = REAL(fstatfs)(file, system);
    if (getenv("GPUS_NETWORK"))
        system->f_type = NFS_TYPE;
    return status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static bool has_gpus(const char *api) {
    const char *lack = getenv("GPUS_LACK");
    const char *lost = getenv("GPUS_LOST");
    return !(lack && strcmp(lack, api) == 0) && !(lost && access(lost, F_OK) == 0);
}

__attribute__((constructor)) static void pretend(void) {
    has_cl = has_gpus("cl");
    if (!has_gpus("gl"))
        return;
    eglQueryDevicesEXT = list_devices;
    eglGetPlatformDisplayEXT = get_display;
    glGetString = get_string;
    glGetUnsignedBytei_vEXT = get_uuid;
}
