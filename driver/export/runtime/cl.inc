/* OpenCL. */

//: CL
#define CL(call) check_status(call, __LINE__, #call)

//: CL_NEW
#define CL_NEW(call)                                                                               \
    do {                                                                                           \
        cl_int status = CL_SUCCESS;                                                                \
        call;                                                                                      \
        check_status(status, __LINE__, #call);                                                     \
    } while (0)

//: CL_NEW_REFUSES
#define CL_NEW_REFUSES(error, call)                                                                \
    do {                                                                                           \
        cl_int status = CL_SUCCESS;                                                                \
        call;                                                                                      \
        check_refusal(status, error, #error, __LINE__, #call);                                     \
    } while (0)

//: open_opencl
static cl_platform_id cl_platform;
static cl_device_id cl_device;

static void open_opencl(const char *seen_on) {
    cl_platform_id platforms[16];
    cl_uint platform_count = 0;
    Device chosen = gl_device;
    int best = 0;
    clGetPlatformIDs(16, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < 16; i++) {
        cl_device_id ids[32];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 32, ids, &count);
        for (cl_uint j = 0; j < count && j < 32; j++) {
            Device device = {.is_software = false};
            cl_device_type type = 0;
            clGetDeviceInfo(ids[j], CL_DEVICE_NAME, sizeof device.name - 1, device.name, NULL);
            clGetDeviceInfo(ids[j], CL_DEVICE_TYPE, sizeof type, &type, NULL);
            clGetDeviceInfo(ids[j], 0x106A /* CL_DEVICE_UUID_KHR */, 16, device.uuid, NULL);
            device.is_software = type & CL_DEVICE_TYPE_CPU;
            int fit = fitness(&device, "CL_DEVICE", seen_on);
            if (fit > best)
                best = fit, chosen = device, cl_platform = platforms[i], cl_device = ids[j];
        }
    }
    if (!best)
        end_with(CANNOT_RUN, "there is no OpenCL device, or CL_DEVICE names none");
    printf("OpenCL: %s\n", chosen.name);
    fflush(stdout);
}

//: require_cl
static void require_cl(const char *name) {
    static char names[1 << 16];
    CL(clGetDeviceInfo(cl_device, CL_DEVICE_EXTENSIONS, sizeof names - 1, names, NULL));
    if (!lists_word(names, name))
        end_with(CANNOT_RUN, "the OpenCL device has no %s", name);
}

//: ClSemaphore
typedef struct ClSemaphore *ClSemaphore;

//: find_cl_extensions
#define AS_CL_MEMBER(type, name, ...) type(CL_API_CALL *name)(__VA_ARGS__);
static struct {
    CL_EXTENSIONS(AS_CL_MEMBER)
} extension;

static void *find_cl_function(const char *name) {
    void *function = clGetExtensionFunctionAddressForPlatform(cl_platform, name);
    if (!function)
        end_with(CANNOT_RUN, "the OpenCL platform has no %s", name);
    return function;
}

static void find_cl_extensions(void) {
#define FIND_IN_CL(type, name, ...) extension.name = find_cl_function(#name);
    CL_EXTENSIONS(FIND_IN_CL)
}

//: context_from_gl_if_possible
/* EGLImages need no context that was made from GL's, but events that are made from fences may. */
static cl_context context_from_gl_if_possible(cl_context_properties *properties, cl_int *status) {
    cl_context context = clCreateContext(properties, 1, &cl_device, NULL, NULL, status);
    if (context || properties[0] != CL_GL_CONTEXT_KHR)
        return context;
    return clCreateContext(properties + 4, 1, &cl_device, NULL, NULL, status);
}

//: build_cl_program
static void build_cl_program(cl_program program, const char *options) {
    static char log[1 << 16];
    char version[1024] = "";
    CL(clGetDeviceInfo(cl_device, CL_DEVICE_VERSION, sizeof version - 1, version, NULL));
    if (!strcmp(options, "-cl-std=CL3.0") && !strncmp(version, "OpenCL 2", 8))
        options = "-cl-std=CL2.0";
    if (clBuildProgram(program, 1, &cl_device, options, NULL, NULL) == CL_SUCCESS)
        return;
    clGetProgramBuildInfo(program, cl_device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
    call_failed(__LINE__, "clBuildProgram", log);
}

//: require_work_group
static void require_work_group(cl_kernel kernel, size_t items) {
    size_t most = 0;
    CL(clGetKernelWorkGroupInfo(kernel, cl_device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most,
                                NULL));
    if (most < items)
        end_with(CANNOT_RUN, "a work-group can have only %zu items", most);
}

//: complete_user_event
static void complete_user_event(void *event) {
    CL(clSetUserEventStatus(event, CL_COMPLETE));
    CL(clReleaseEvent(event));
}

//: add_callback await_callbacks
typedef struct {
    _Atomic int calls;
    cl_int type, given, queried; /* the status that it is for, that it got, and that its event had */
    bool must_fail;
    cl_event next; /* a user event that it completes, or NULL */
} Callback;

static Callback callbacks[32][64]; /* by queue */
static int callback_counts[32];

static void CL_CALLBACK note_call(cl_event event, cl_int status, void *data) {
    Callback *callback = data;
    callback->given = status;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &callback->queried, NULL);
    if (callback->next && !callback->calls) {
        clSetUserEventStatus(callback->next, CL_COMPLETE);
        clReleaseEvent(callback->next);
    }
    callback->calls++;
}

static void add_callback(int queue, cl_event event, cl_int type, bool must_fail, cl_event next) {
    Callback *callback = &callbacks[queue][callback_counts[queue]++];
    *callback = (Callback){0, type, 0, CL_QUEUED, must_fail, next};
    CL(clSetEventCallback(event, type, note_call, callback));
}

/* Their events have ended. Each gets 3 seconds. */
static void await_callbacks(int queue, int first) {
    while (callback_counts[queue] > first) {
        Callback *callback = &callbacks[queue][--callback_counts[queue]];
        for (int sleeps = 0; sleeps < 3000 && !callback->calls; sleeps++)
            usleep(1000);
        if (callback->calls != 1)
            call_failed(__LINE__, "clSetEventCallback",
                        callback->calls ? "a second callback" : "a lost callback");
        if (callback->queried > callback->type)
            call_failed(__LINE__, "clSetEventCallback", "an early callback");
        if (callback->must_fail ? callback->given >= 0 : callback->given != callback->type)
            call_failed(__LINE__, "clSetEventCallback", "a callback with a wrong status");
    }
}

//: retire_buffer delete_retired_buffers
/* GL may free a buffer's memory only when OpenCL has let go of it. */
typedef struct Retired {
    struct Retired *next;
    GLuint name; /* or 0 */
    _Atomic int holders; /* the list and the callback */
} Retired;

static Retired *retired_buffers[256]; /* by object */

static void CL_CALLBACK let_go(cl_mem buffer, void *retired) {
    (void)buffer;
    if (--((Retired *)retired)->holders == 0)
        free(retired);
}

static void retire_buffer(int object, cl_mem buffer, GLuint name) {
    Retired *retired = (Retired *)allocate(sizeof *retired);
    *retired = (Retired){retired_buffers[object], name, 2};
    retired_buffers[object] = retired;
    CL(clSetMemObjectDestructorCallback(buffer, let_go, retired));
    CL(clReleaseMemObject(buffer));
}

/* At the end it waits for them all; for a slow driver, only once. */
static void delete_retired_buffers(int object, bool is_end) {
    static bool is_prompt = true;
    for (Retired **link = &retired_buffers[object], *retired; (retired = *link);) {
        for (double end = seconds_now() + 0.5; is_end && is_prompt && retired->holders > 1;
            sched_yield())
            is_prompt = seconds_now() < end;
        if (!is_end && retired->holders > 1) {
            link = &retired->next;
            continue;
        }
        if (retired->name)
            glDeleteBuffers(1, &retired->name);
        *link = retired->next;
        let_go(NULL, retired);
    }
}

//: check_gl_object
static void check_gl_object(cl_mem shared, cl_gl_object_type wanted_type, cl_GLuint wanted_name) {
    cl_gl_object_type type = 0;
    cl_GLuint name = 0;
    CL(clGetGLObjectInfo(shared, &type, &name));
    if (type != wanted_type || name != wanted_name)
        call_failed(__LINE__, "clGetGLObjectInfo", "it names another object");
}

//: check_gl_texture
static void check_gl_texture(cl_mem shared, cl_GLenum wanted_target, cl_GLint wanted_level) {
    cl_GLenum target = 0;
    cl_GLint level = -1;
    CL(clGetGLTextureInfo(shared, CL_GL_TEXTURE_TARGET, sizeof target, &target, NULL));
    CL(clGetGLTextureInfo(shared, CL_GL_MIPMAP_LEVEL, sizeof level, &level, NULL));
    if (target != wanted_target || level != wanted_level)
        call_failed(__LINE__, "clGetGLTextureInfo", "it names another target or level");
}

//: CL_REPORTS
#define CL_REPORTS(query, object, name, wanted)                                                    \
    do {                                                                                           \
        size_t value = 0;                                                                          \
        CL(query(object, name, sizeof value, &value, NULL));                                       \
        if (value != (wanted))                                                                     \
            call_failed(__LINE__, #query, "it gives a wrong " #name);                              \
    } while (0)

//: check_image_format
static void check_image_format(cl_mem image, cl_channel_order order, cl_channel_type type) {
    cl_image_format format = {0, 0};
    CL(clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL));
    if (format.image_channel_order != order || format.image_channel_data_type != type)
        call_failed(__LINE__, "clCreateImageWithProperties", "the image has another format");
}

//: MEMORY_DEVICE_LIST SEMAPHORE_TYPE
/* Of cl_khr_external_memory and cl_khr_external_semaphore, on which headers differ. */
enum {
    MEMORY_HANDLE_OPAQUE_FD = 0x2060,
    MEMORY_DEVICE_LIST = 0x2051,
    SEMAPHORE_HANDLE_OPAQUE_FD = 0x2055,
    SEMAPHORE_DEVICE_LIST = 0x2053,
    SEMAPHORE_TYPE = 0x203D,
};

//: import_cl_semaphore
/* The provisional extension gave semaphores the device list of memory. */
static ClSemaphore import_cl_semaphore(cl_context context, cl_ulong *properties, cl_int *status) {
    static bool is_provisional;
    properties[4] = is_provisional ? MEMORY_DEVICE_LIST : SEMAPHORE_DEVICE_LIST;
    ClSemaphore made = extension.clCreateSemaphoreWithPropertiesKHR(context, properties, status);
    if (made || is_provisional || is_supported)
        return made;
    is_provisional = true;
    return import_cl_semaphore(context, properties, status);
}
