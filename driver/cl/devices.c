/* Finds the OpenCL devices of every platform, opens one, and makes its contexts. */
#include "base/file.h"
#include "base/memory.h"
#include "driver/cl/state.h"
#include "driver/device/library.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_PLATFORMS = 16, MAX_IMAGE_FORMATS = 512 };
/* From versions and extensions that the headers leave out for OpenCL 1.2. */
enum {
    DEVICE_UUID_KHR = 0x106A,
    DEVICE_MAX_READ_WRITE_IMAGE_ARGS = 0x104C,
    MEM_KERNEL_READ_AND_WRITE = 1 << 12
};

static struct {
    cl_platform_id platform;
    cl_device_id handle;
} found[MAX_DEVICES];

/* With nowhere to keep compiled kernels, PoCL lists no device. */
static void give_pocl_a_cache(void) {
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const char *temporary = getenv("TMPDIR");
    if (getenv("POCL_CACHE_DIR"))
        return;
    char *usual = cache ? string_format("%s/pocl", cache)
                        : string_format("%s/.cache/pocl", home ? home : "/nonexistent");
    char *spare = string_format("%s/fencepost-pocl-%u", temporary ? temporary : "/tmp", geteuid());
    struct stat status;
    if (!file_make_folder(usual, NULL) || access(usual, W_OK) != 0) {
        mkdir(spare, 0700);
        /* PoCL loads code from its cache, so the folder must be ours. */
        if (lstat(spare, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid())
            setenv("POCL_CACHE_DIR", spare, 0);
    }
    free(usual);
    free(spare);
}

static void get_string(Dispatch *dispatch, cl_device_id device, cl_device_info name, Text *text) {
    size_t size = 0;
    call_clGetDeviceInfo(dispatch, device, name, 0, NULL, &size);
    char *string = memory_zeroed(size + 1, 1);
    call_clGetDeviceInfo(dispatch, device, name, size, string, NULL);
    text_add(text, string);
    free(string);
}

static bool lists_extension(Dispatch *dispatch, cl_device_id device, const char *name) {
    Text text = {0};
    text_add(&text, " ");
    get_string(dispatch, device, CL_DEVICE_EXTENSIONS, &text);
    text_add(&text, " ");
    char *word = string_format(" %s ", name);
    bool listed = strstr(text_string(&text), word);
    free(word);
    text_free(&text);
    return listed;
}

bool cl_has_extension(Device *device, const char *name) {
    return lists_extension(device->dispatch, device->cl->handle, name);
}

static void describe(Dispatch *dispatch, cl_platform_id platform, cl_device_id device,
                     DeviceInfo *info) {
    char platform_name[256] = "";
    cl_device_type type = 0;
    Text text = {0};
    *info = (DeviceInfo){0};
    call_clGetPlatformInfo(dispatch, platform, CL_PLATFORM_NAME, sizeof platform_name - 1,
                           platform_name, NULL);
    string_copy_plain(info->vendor, sizeof info->vendor, platform_name);
    get_string(dispatch, device, CL_DEVICE_NAME, &text);
    string_copy_plain(info->name, sizeof info->name, text_string(&text));
    text_clear(&text);
    get_string(dispatch, device, CL_DRIVER_VERSION, &text);
    string_copy_plain(info->version, sizeof info->version, text_string(&text));
    text_clear(&text);
    call_clGetDeviceInfo(dispatch, device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    info->software = (type & CL_DEVICE_TYPE_CPU) != 0;
    if (lists_extension(dispatch, device, "cl_khr_device_uuid"))
        call_clGetDeviceInfo(dispatch, device, DEVICE_UUID_KHR, UUID_SIZE, info->uuid, NULL);
    text_free(&text);
}

void cl_list(Dispatch *dispatch, Listing *listing) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    give_pocl_a_cache();
    if (!library_load(CALLS_CL, &listing->error))
        return;
    call_clGetPlatformIDs(dispatch, MAX_PLATFORMS, platforms, &platform_count);
    for (size_t i = 0; i < MIN(platform_count, MAX_PLATFORMS); i++) {
        cl_device_id devices[MAX_DEVICES];
        cl_uint count = 0;
        call_clGetDeviceIDs(dispatch, platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices,
                            &count);
        for (size_t j = 0; j < count && listing->count < MAX_DEVICES && !dispatch->failed; j++) {
            found[listing->count].platform = platforms[i];
            found[listing->count].handle = devices[j];
            describe(dispatch, platforms[i], devices[j], &listing->devices[listing->count]);
            listing->count += !dispatch->failed;
        }
        if (dispatch->failed)
            device_take_error(dispatch, &listing->error);
    }
}

cl_context cl_new_context(Device *device) {
    ClDevice *cl = device->cl;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)cl->platform,
                                          0};
    cl_int status = 0;
    return call_clCreateContext(device->dispatch, properties, 1, &cl->handle, NULL, NULL, &status);
}

ClContext *cl_context_at(Device *device, size_t index) {
    ClContext *context = &device->cl->contexts[index];
    if (!context->handle)
        context->handle = cl_new_context(device);
    return context;
}

cl_command_queue cl_new_queue(Device *device, cl_context context,
                              cl_command_queue_properties properties) {
    cl_int status = 0;
    return call_clCreateCommandQueue(device->dispatch, context, device->cl->handle, properties,
                                     &status);
}

void cl_drop_queue(Dispatch *dispatch, cl_command_queue queue) {
    dispatch_begin_clean_up(dispatch);
    if (queue)
        call_clReleaseCommandQueue(dispatch, queue);
    dispatch_end_clean_up(dispatch);
}

void cl_drop_memory(Dispatch *dispatch, cl_mem memory) {
    dispatch_begin_clean_up(dispatch);
    if (memory)
        call_clReleaseMemObject(dispatch, memory);
    dispatch_end_clean_up(dispatch);
}

cl_command_queue cl_queue_at(Device *device, ClContext *context, size_t rank) {
    cl_command_queue *queue = &context->queues[rank];
    if (!*queue)
        *queue = cl_new_queue(device, context->handle, 0);
    return *queue;
}

cl_image_format cl_format(Format format) {
    /* By half the number of channels, or of bytes. */
    static const cl_channel_order orders[] = {CL_R, CL_RG, CL_RGBA};
    static const cl_channel_type types[CHANNEL_TYPE_COUNT][ELEMENT_SIZES] = {
        [CHANNEL_UINT] = {CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32},
        [CHANNEL_SINT] = {CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32},
        [CHANNEL_UNORM] = {CL_UNORM_INT8, CL_UNORM_INT16},
        [CHANNEL_SNORM] = {CL_SNORM_INT8, CL_SNORM_INT16},
        [CHANNEL_HALF] = {[1] = CL_HALF_FLOAT},
        [CHANNEL_FLOAT] = {[2] = CL_FLOAT},
        [CHANNEL_SRGB] = {CL_UNORM_INT8},
    };
    const FormatInfo *info = &formats[format];
    cl_channel_order order = format == FORMAT_BGRA8       ? CL_BGRA
                             : info->type == CHANNEL_SRGB ? ORDER_SRGBA
                                                          : orders[info->channels / 2];
    return (cl_image_format){order, types[info->type][info->channel_size / 2]};
}

cl_mem_object_type cl_image_type(ImageShape shape) {
    static const cl_mem_object_type types[SHAPE_COUNT] = {
        [SHAPE_2D] = CL_MEM_OBJECT_IMAGE2D,
        [SHAPE_1D] = CL_MEM_OBJECT_IMAGE1D,
        [SHAPE_1D_ARRAY] = CL_MEM_OBJECT_IMAGE1D_ARRAY,
        [SHAPE_2D_ARRAY] = CL_MEM_OBJECT_IMAGE2D_ARRAY,
        [SHAPE_3D] = CL_MEM_OBJECT_IMAGE3D,
        [SHAPE_BUFFER] = CL_MEM_OBJECT_IMAGE1D_BUFFER,
    };
    return types[shape];
}

static FormatSet find_formats(Dispatch *dispatch, cl_context context, cl_mem_flags flags,
                              ImageShape shape) {
    cl_image_format supported[MAX_IMAGE_FORMATS];
    cl_uint count = 0;
    FormatSet set = 0;
    call_clGetSupportedImageFormats(dispatch, context, flags, cl_image_type(shape),
                                    MAX_IMAGE_FORMATS, supported, &count);
    for (unsigned format = 0; format < FORMAT_COUNT; format++) {
        cl_image_format wanted = cl_format((Format)format);
        for (size_t i = 0; i < MIN(count, MAX_IMAGE_FORMATS); i++)
            if (memcmp(&wanted, &supported[i], sizeof wanted) == 0)
                set |= (FormatSet)1 << format;
    }
    return set & CL_FORMATS;
}

static size_t get_size(Dispatch *dispatch, cl_device_id device, cl_device_info name) {
    size_t size = 0;
    call_clGetDeviceInfo(dispatch, device, name, sizeof size, &size, NULL);
    return size;
}

/* A full profile reaches all of a program's limits, and an embedded one need not. */
static FormatSet find_shaped_formats(Dispatch *dispatch, cl_device_id device, cl_context context) {
    if (get_size(dispatch, device, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE) < MAX_BUFFER_TEXELS ||
        get_size(dispatch, device, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE) < MAX_LAYERS ||
        get_size(dispatch, device, CL_DEVICE_IMAGE3D_MAX_WIDTH) < MAX_3D_SIDE ||
        get_size(dispatch, device, CL_DEVICE_IMAGE3D_MAX_HEIGHT) < MAX_3D_SIDE ||
        get_size(dispatch, device, CL_DEVICE_IMAGE3D_MAX_DEPTH) < MAX_LAYERS)
        return 0;
    FormatSet set = ALL_FORMATS;
    for (unsigned shape = 0; shape < SHAPE_COUNT; shape++)
        if (cl_image_type((ImageShape)shape))
            set &= find_formats(dispatch, context, CL_MEM_READ_WRITE, (ImageShape)shape);
    return set;
}

static void find_abilities(Device *device, cl_context context) {
    Dispatch *dispatch = device->dispatch;
    ClDevice *cl = device->cl;
    Capabilities *capabilities = &device->description.capabilities;
    Text text = {0};
    get_string(dispatch, cl->handle, CL_DEVICE_VERSION, &text);
    const char *number = strchr(text_string(&text), ' ');
    cl->major_version = number ? (int)strtol(number, NULL, 10) : 1;
    text_clear(&text);
    get_string(dispatch, cl->handle, CL_DEVICE_PROFILE, &text);
    if (strcmp(text_string(&text), "FULL_PROFILE") == 0 ||
        cl_has_extension(device, "cles_khr_int64"))
        capabilities->abilities |= ABLE(CL_INT64);
    text_free(&text);

    cl_device_fp_config floats = 0;
    call_clGetDeviceInfo(dispatch, cl->handle, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats,
                         NULL);
    if (floats & CL_FP_ROUND_TO_NEAREST)
        capabilities->abilities |= ABLE(CL_FLOAT);

    cl_command_queue_properties queues = 0;
    call_clGetDeviceInfo(dispatch, cl->handle, CL_DEVICE_QUEUE_PROPERTIES, sizeof queues, &queues,
                         NULL);
    if (queues & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        capabilities->abilities |= ABLE(OUT_OF_ORDER);

    if (cl_has_extension(device, "cl_khr_3d_image_writes"))
        capabilities->abilities |= ABLE(3D_WRITES);

    cl_uint arguments = 0;
    if (cl->has_images && cl->major_version >= 2)
        call_clGetDeviceInfo(dispatch, cl->handle, DEVICE_MAX_READ_WRITE_IMAGE_ARGS,
                             sizeof arguments, &arguments, NULL);
    if (arguments)
        capabilities->read_write_formats =
            find_formats(dispatch, context, MEM_KERNEL_READ_AND_WRITE, SHAPE_2D);
    if (capabilities->read_write_formats)
        capabilities->abilities |= ABLE(READ_WRITE_IMAGES);
}

/* Under cl_khr_icd a platform starts with its vendor's table, whose second entry is
 * clGetPlatformInfo. Without that, the library that was loaded is the vendor's own. */
static const void *vendor_address(Dispatch *dispatch, cl_platform_id platform) {
    size_t size = 0;
    call_clGetPlatformInfo(dispatch, platform, CL_PLATFORM_EXTENSIONS, 0, NULL, &size);
    char *extensions = memory_zeroed(size + 1, 1);
    call_clGetPlatformInfo(dispatch, platform, CL_PLATFORM_EXTENSIONS, size, extensions, NULL);
    bool has_table = strstr(extensions, "cl_khr_icd");
    free(extensions);
    return has_table ? (*(void ***)platform)[1] : library_address(&info_clGetPlatformInfo);
}

void cl_open(Device *device, int index) {
    static ClDevice opened;
    Dispatch *dispatch = device->dispatch;
    ClDevice *cl = device->cl = &opened;
    *cl = (ClDevice){found[index].platform, found[index].handle};
    cl_ulong max_allocation = 0;
    call_clGetDeviceInfo(dispatch, cl->handle, CL_DEVICE_IMAGE_SUPPORT, sizeof cl->has_images,
                         &cl->has_images, NULL);
    call_clGetDeviceInfo(dispatch, cl->handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof max_allocation,
                         &max_allocation, NULL);
    cl_uint alignment_bits = 0;
    call_clGetDeviceInfo(dispatch, cl->handle, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof alignment_bits,
                         &alignment_bits, NULL);
    size_t width = get_size(dispatch, cl->handle, CL_DEVICE_IMAGE2D_MAX_WIDTH);
    size_t height = get_size(dispatch, cl->handle, CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    size_t side = MIN(width, height);
    ClContext *context = cl_context_at(device, 0);
    find_abilities(device, context->handle);
    cl_bool compiles = CL_FALSE;
    call_clGetDeviceInfo(dispatch, cl->handle, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles,
                         &compiles, NULL);
    if (!compiles)
        dispatch_fail(dispatch, "OpenCL", "the device has no compiler", NULL);
    cl_build(device, context, KERNELS_PLAIN);
    device->description.capabilities.apis[API_CL] = (ApiCapabilities){
        .formats = cl->has_images
                       ? find_formats(dispatch, context->handle, CL_MEM_READ_WRITE, SHAPE_2D)
                       : 0,
        .shaped_formats =
            cl->has_images ? find_shaped_formats(dispatch, cl->handle, context->handle) : 0,
        .view_alignment = alignment_bits / 8,
        .software = device->description.drivers[API_CL].device.software,
        .max_image_side = (uint32_t)MIN(side, MAX_IMAGE_SIDE),
        .max_buffer_size = (uint32_t)MIN(max_allocation, MAX_OBJECT_SIZE),
        .max_allocation = max_allocation,
    };
    library_identify(vendor_address(dispatch, cl->platform), &device->description.drivers[API_CL]);
}
