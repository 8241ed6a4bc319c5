/* CUDA's driver API. */

//: open_cuda
/* The driver's functions are looked up at run time, so that this links without the driver. */
#define AS_CUDA_MEMBER(name) __typeof__(name) *name;
static struct {
    CUDA_CALLS(AS_CUDA_MEMBER)
} cuda;
static CUdevice cuda_device;

#define CU(call) check_cuda(cuda.call, __LINE__, #call)

static void check_cuda(CUresult result, int line, const char *call) {
    const char *name = NULL;
    if (result == CUDA_SUCCESS)
        return;
    cuda.cuGetErrorName(result, &name);
    call_failed(line, call, name ? name : "an unknown error");
}

static void *find_cuda_function(const char *name) {
    void *function = dlsym(RTLD_DEFAULT, name);
    if (!function)
        end_with(CANNOT_RUN, "the CUDA driver has no %s", name);
    return function;
}

static void open_cuda(const char *seen_on) {
    Device chosen = gl_device;
    int count = 0, best = 0;
    load_library("libcuda.so.1");
#define VERSIONED_NAME(name) #name
#define FIND_IN_CUDA(name) cuda.name = find_cuda_function(VERSIONED_NAME(name));
    CUDA_CALLS(FIND_IN_CUDA)
    CU(cuInit(0));
    CU(cuDeviceGetCount(&count));
    for (int i = 0; i < count; i++) {
        Device device = {.is_software = false};
        CUdevice handle = 0;
        CU(cuDeviceGet(&handle, i));
        CU(cuDeviceGetName(device.name, sizeof device.name - 1, handle));
        CU(cuDeviceGetUuid((CUuuid *)device.uuid, handle));
        int fit = fitness(&device, "CUDA_DEVICE", seen_on);
        if (fit > best)
            best = fit, chosen = device, cuda_device = handle;
    }
    if (!best)
        end_with(CANNOT_RUN, "there is no CUDA device, or CUDA_DEVICE names none");
    printf("CUDA: %s\n", chosen.name);
    fflush(stdout);
}

//: LaunchArguments
/* What a kernel is told. Places and sizes count elements or texels. */
typedef struct {
    int32_t source_x, source_y, target_x, target_y, width, height;
    uint32_t is_xor, constant, mask, operand_size, texel_size, excess;
} LaunchArguments;

/* A surface, a texture, or with a pitch, rows in memory. */
typedef struct {
    uint64_t surface, address, pitch, slice, texture, width, height, channel;
} LaunchImage;

//: add_host_function
typedef struct {
    uint8_t *target;
    const uint8_t *source;
    size_t size;
} HostWork;

static void CUDA_CB xor_on_host(void *data) {
    HostWork *work = data;
    for (size_t i = 0; i < work->size; i++)
        work->target[i] ^= work->source[i];
    free(work);
}

static void add_host_function(CUstream stream, void *target, const void *source, size_t size) {
    HostWork *work = malloc(sizeof *work);
    *work = (HostWork){target, source, size};
    CU(cuLaunchHostFunc(stream, xor_on_host, work));
}

//: check_frame
/* With CU_EGL_COLOR_FORMAT_MAX, the colours may be any. */
static void check_frame(const CUeglFrame *frame, CUeglFrameType type, unsigned width,
                        unsigned height, unsigned channels, unsigned planes,
                        CUarray_format format, CUeglColorFormat colors) {
    if (frame->width != width || frame->height != height || frame->numChannels != channels ||
        frame->planeCount != planes)
        call_failed(__LINE__, "cuGraphicsResourceGetMappedEglFrame", "the frame has another shape");
    if (frame->cuFormat != format ||
        (colors != CU_EGL_COLOR_FORMAT_MAX && frame->eglColorFormat != colors))
        call_failed(__LINE__, "cuGraphicsResourceGetMappedEglFrame",
            "the frame has another format");
    if (frame->frameType != type)
        end_with(CANNOT_RUN, "this file expects frames %s arrays",
                 type == CU_EGL_FRAME_TYPE_ARRAY ? "that are" : "that are not");
}

//: take_back
/* The oldest frame, whose first plane is given. A time-out is no failure. */
static void take_back(CUeglStreamConnection *producer, CUstream stream, void *plane) {
    CUeglFrame frame = {.width = 0};
    CUresult result = CUDA_ERROR_LAUNCH_TIMEOUT;
    while (result == CUDA_ERROR_LAUNCH_TIMEOUT)
        result = cuda.cuEGLStreamProducerReturnFrame(producer, &frame, &stream);
    check_cuda(result, __LINE__, "cuEGLStreamProducerReturnFrame");
    if (frame.frame.pPitch[0] != plane)
        call_failed(__LINE__, "cuEGLStreamProducerReturnFrame", "another frame came back");
}
