/* The names of the constants that back ends pass. */
#include "driver/spelling/kinds.h"

#include "base/memory.h"
#include "driver/cl/calls.h"
#include "driver/gbm/calls.h"
#include "driver/gl/calls.h"

#if HAVE_CUDA
#include "driver/cuda/egl_calls.h"
#endif

#include <string.h>

typedef struct {
    const char *name;
    Word value;
    const char *value_kind; /* of a key in an attribute list */
} Constant;

typedef struct {
    const char *name;
    bool combines;
    const Constant *constants; /* up to one with no name */
} Group;

// clang-format off
#define NAMED(constant) {#constant, (Word)(constant)}
#define KEY(constant, kind) {#constant, constant, kind}
#define VALUES(name, ...) {name, false, (const Constant[]){__VA_ARGS__, {NULL}}}
#define FLAGS(name, ...) {name, true, (const Constant[]){__VA_ARGS__, {NULL}}}
// clang-format on

/* GLX's headers clash with ours, and OpenCL's differ on its external memory, so those are numbers.
 */
static const Group groups[] = {
    VALUES("GL", NAMED(GL_TRIANGLES), NAMED(GL_BYTE), NAMED(GL_UNSIGNED_BYTE), NAMED(GL_SHORT),
           NAMED(GL_UNSIGNED_SHORT), NAMED(GL_INT), NAMED(GL_UNSIGNED_INT), NAMED(GL_RED),
           NAMED(GL_RG), NAMED(GL_RGBA), NAMED(GL_RED_INTEGER), NAMED(GL_RG_INTEGER),
           NAMED(GL_RGBA_INTEGER), NAMED(GL_R8UI), NAMED(GL_RG8UI), NAMED(GL_RGBA8UI),
           NAMED(GL_R16UI), NAMED(GL_RG16UI), NAMED(GL_RGBA16UI), NAMED(GL_R32UI), NAMED(GL_RG32UI),
           NAMED(GL_RGBA32UI), NAMED(GL_R8I), NAMED(GL_RG8I), NAMED(GL_RGBA8I), NAMED(GL_R16I),
           NAMED(GL_RG16I), NAMED(GL_RGBA16I), NAMED(GL_R32I), NAMED(GL_RG32I), NAMED(GL_RGBA32I),
           NAMED(GL_R8), NAMED(GL_RG8), NAMED(GL_RGBA8), NAMED(GL_R16), NAMED(GL_RG16),
           NAMED(GL_RGBA16), NAMED(GL_COPY_READ_BUFFER), NAMED(GL_COPY_WRITE_BUFFER),
           NAMED(GL_PIXEL_PACK_BUFFER), NAMED(GL_PIXEL_UNPACK_BUFFER),
           NAMED(GL_SHADER_STORAGE_BUFFER), NAMED(GL_STREAM_READ), NAMED(GL_DYNAMIC_COPY),
           NAMED(GL_TEXTURE_2D), NAMED(GL_TEXTURE_EXTERNAL_OES), NAMED(GL_TEXTURE_MIN_FILTER),
           NAMED(GL_TEXTURE_MAG_FILTER), NAMED(GL_NEAREST), NAMED(GL_TEXTURE_MAX_LEVEL),
           NAMED(GL_TEXTURE_1D), NAMED(GL_TEXTURE_1D_ARRAY), NAMED(GL_TEXTURE_2D_ARRAY),
           NAMED(GL_TEXTURE_3D), NAMED(GL_TEXTURE_RECTANGLE), NAMED(GL_TEXTURE_BUFFER),
           NAMED(GL_RENDERBUFFER), NAMED(GL_TEXTURE_CUBE_MAP),
           NAMED(GL_TEXTURE_CUBE_MAP_POSITIVE_X), NAMED(GL_TEXTURE_CUBE_MAP_NEGATIVE_X),
           NAMED(GL_TEXTURE_CUBE_MAP_POSITIVE_Y), NAMED(GL_TEXTURE_CUBE_MAP_NEGATIVE_Y),
           NAMED(GL_TEXTURE_CUBE_MAP_POSITIVE_Z), NAMED(GL_TEXTURE_CUBE_MAP_NEGATIVE_Z),
           NAMED(GL_PACK_ROW_LENGTH), NAMED(GL_UNPACK_ROW_LENGTH), NAMED(GL_READ_FRAMEBUFFER),
           NAMED(GL_DRAW_FRAMEBUFFER), NAMED(GL_COLOR_ATTACHMENT0), NAMED(GL_COLOR),
           NAMED(GL_SCISSOR_TEST), NAMED(GL_DITHER), NAMED(GL_PACK_ALIGNMENT),
           NAMED(GL_UNPACK_ALIGNMENT), NAMED(GL_READ_ONLY), NAMED(GL_WRITE_ONLY),
           NAMED(GL_VERTEX_SHADER), NAMED(GL_FRAGMENT_SHADER), NAMED(GL_COMPUTE_SHADER),
           NAMED(GL_COMPILE_STATUS), NAMED(GL_LINK_STATUS), NAMED(GL_SYNC_GPU_COMMANDS_COMPLETE),
           NAMED(GL_ALREADY_SIGNALED), NAMED(GL_CONDITION_SATISFIED), NAMED(GL_TIMEOUT_EXPIRED),
           NAMED(GL_WAIT_FAILED), NAMED(GL_DEDICATED_MEMORY_OBJECT_EXT),
           NAMED(GL_HANDLE_TYPE_OPAQUE_FD_EXT), NAMED(GL_TEXTURE_TILING_EXT),
           NAMED(GL_LAYOUT_GENERAL_EXT), NAMED(GL_NO_ERROR), NAMED(GL_INVALID_ENUM),
           NAMED(GL_INVALID_VALUE), NAMED(GL_INVALID_OPERATION), NAMED(GL_OUT_OF_MEMORY)),
    VALUES("GL-parameter", NAMED(GL_NEAREST), NAMED(GL_NEAREST_MIPMAP_NEAREST),
           NAMED(GL_LINEAR_TILING_EXT), NAMED(GL_OPTIMAL_TILING_EXT)),
    VALUES("GL-truth", NAMED(GL_FALSE), NAMED(GL_TRUE)),
    VALUES("GL-time", NAMED(GL_TIMEOUT_IGNORED)),
    FLAGS("GL-flush", NAMED(GL_SYNC_FLUSH_COMMANDS_BIT)),
    FLAGS("GL-buffers", NAMED(GL_COLOR_BUFFER_BIT)),
    FLAGS("GL-map", NAMED(GL_MAP_READ_BIT), NAMED(GL_MAP_WRITE_BIT), NAMED(GL_MAP_PERSISTENT_BIT),
          NAMED(GL_MAP_COHERENT_BIT), NAMED(GL_DYNAMIC_STORAGE_BIT)),
    FLAGS("GL-barrier", NAMED(GL_ALL_BARRIER_BITS), NAMED(GL_TEXTURE_FETCH_BARRIER_BIT),
          NAMED(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT), NAMED(GL_SHADER_STORAGE_BARRIER_BIT),
          NAMED(GL_TEXTURE_UPDATE_BARRIER_BIT), NAMED(GL_FRAMEBUFFER_BARRIER_BIT),
          NAMED(GL_PIXEL_BUFFER_BARRIER_BIT), NAMED(GL_BUFFER_UPDATE_BARRIER_BIT)),
    VALUES("EGL", NAMED(EGL_OPENGL_API), NAMED(EGL_OPENGL_ES_API), NAMED(EGL_SYNC_FENCE),
           NAMED(EGL_SYNC_NATIVE_FENCE_ANDROID), NAMED(EGL_SYNC_CL_EVENT),
           NAMED(EGL_SYNC_CUDA_EVENT_NV), NAMED(EGL_GL_TEXTURE_2D), NAMED(EGL_LINUX_DMA_BUF_EXT),
           NAMED(EGL_CONDITION_SATISFIED), NAMED(EGL_TIMEOUT_EXPIRED)),
    VALUES("EGL-truth", NAMED(EGL_FALSE), NAMED(EGL_TRUE)),
    VALUES("EGL-time", NAMED(EGL_FOREVER)),
    FLAGS("EGL-flush", NAMED(EGL_SYNC_FLUSH_COMMANDS_BIT)),
    FLAGS("EGL-profile", NAMED(EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT)),
    VALUES("EGL-release", NAMED(EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR)),
    VALUES("EGL-keys", NAMED(EGL_NONE), NAMED(EGL_CONTEXT_MAJOR_VERSION),
           NAMED(EGL_CONTEXT_MINOR_VERSION), NAMED(EGL_SYNC_NATIVE_FENCE_FD_ANDROID),
           NAMED(EGL_STREAM_FIFO_LENGTH_KHR), NAMED(EGL_CONSUMER_ACQUIRE_TIMEOUT_USEC_KHR),
           NAMED(EGL_GL_TEXTURE_LEVEL), NAMED(EGL_WIDTH), NAMED(EGL_HEIGHT),
           NAMED(EGL_LINUX_DRM_FOURCC_EXT), NAMED(EGL_DMA_BUF_PLANE0_FD_EXT),
           NAMED(EGL_DMA_BUF_PLANE0_OFFSET_EXT), NAMED(EGL_DMA_BUF_PLANE0_PITCH_EXT),
           NAMED(EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT), NAMED(EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT),
           KEY(EGL_CONTEXT_OPENGL_PROFILE_MASK, "EGL-profile"),
           KEY(EGL_CONTEXT_RELEASE_BEHAVIOR_KHR, "EGL-release"), KEY(EGL_CL_EVENT_HANDLE, "event"),
           KEY(EGL_CUDA_EVENT_HANDLE_NV, "&event")),
    FLAGS("GLX-profile", {"GLX_CONTEXT_CORE_PROFILE_BIT_ARB", 1},
          {"GLX_CONTEXT_ES_PROFILE_BIT_EXT", 4}),
    VALUES("GLX-release", {"GLX_CONTEXT_RELEASE_BEHAVIOR_NONE_ARB", 0}),
    VALUES("GLX-keys", {"GLX_CONTEXT_MAJOR_VERSION_ARB", 0x2091},
           {"GLX_CONTEXT_MINOR_VERSION_ARB", 0x2092},
           {"GLX_CONTEXT_PROFILE_MASK_ARB", 0x9126, "GLX-profile"},
           {"GLX_CONTEXT_RELEASE_BEHAVIOR_ARB", 0x2097, "GLX-release"}),
    VALUES("CL", NAMED(CL_R), NAMED(CL_RG), NAMED(CL_RGBA), NAMED(CL_UNSIGNED_INT8),
           NAMED(CL_UNSIGNED_INT16), NAMED(CL_UNSIGNED_INT32), NAMED(CL_SIGNED_INT8),
           NAMED(CL_SIGNED_INT16), NAMED(CL_SIGNED_INT32), NAMED(CL_UNORM_INT8),
           NAMED(CL_UNORM_INT16), NAMED(CL_MEM_OBJECT_IMAGE2D), NAMED(CL_MEM_OBJECT_IMAGE1D),
           NAMED(CL_MEM_OBJECT_IMAGE1D_ARRAY), NAMED(CL_MEM_OBJECT_IMAGE2D_ARRAY),
           NAMED(CL_MEM_OBJECT_IMAGE3D), NAMED(CL_MEM_OBJECT_IMAGE1D_BUFFER),
           NAMED(CL_BUFFER_CREATE_TYPE_REGION)),
    VALUES("CL-truth", NAMED(CL_FALSE), NAMED(CL_TRUE)),
    FLAGS("CL-memory", NAMED(CL_MEM_READ_WRITE), NAMED(CL_MEM_READ_ONLY), NAMED(CL_MEM_WRITE_ONLY),
          NAMED(CL_MEM_USE_HOST_PTR), NAMED(CL_MEM_COPY_HOST_PTR)),
    FLAGS("CL-map", NAMED(CL_MAP_READ), NAMED(CL_MAP_WRITE)),
    FLAGS("CL-queue", NAMED(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)),
    VALUES("CL-keys", KEY(CL_CONTEXT_PLATFORM, "platform"), KEY(CL_GL_CONTEXT_KHR, "context"),
           KEY(CL_EGL_DISPLAY_KHR, "display"), KEY(CL_GLX_DISPLAY_KHR, "display"),
           {"MEMORY_HANDLE_OPAQUE_FD", 0x2060}, {"MEMORY_DEVICE_LIST", 0x2051, "devices"},
           {"SEMAPHORE_HANDLE_OPAQUE_FD", 0x2055}, {"SEMAPHORE_DEVICE_LIST", 0x2053, "devices"},
           {"SEMAPHORE_TYPE", 0x203D}),
    VALUES("GBM-transfer", NAMED(GBM_BO_TRANSFER_READ), NAMED(GBM_BO_TRANSFER_WRITE),
           NAMED(GBM_BO_TRANSFER_READ_WRITE)),
#if HAVE_CUDA
    VALUES("CU-event", NAMED(CU_EVENT_DEFAULT), NAMED(CU_EVENT_DISABLE_TIMING)),
    VALUES("CU-stream", NAMED(CU_STREAM_DEFAULT), NAMED(CU_STREAM_NON_BLOCKING)),
    VALUES("CU-register", NAMED(CU_GRAPHICS_REGISTER_FLAGS_NONE),
           NAMED(CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST)),
    FLAGS("CU-host", NAMED(CU_MEMHOSTALLOC_PORTABLE)),
    VALUES("CU-memory", NAMED(CU_MEMORYTYPE_HOST), NAMED(CU_MEMORYTYPE_DEVICE),
           NAMED(CU_MEMORYTYPE_ARRAY)),
    VALUES("CU-format", NAMED(CU_AD_FORMAT_UNSIGNED_INT8), NAMED(CU_AD_FORMAT_UNSIGNED_INT16),
           NAMED(CU_AD_FORMAT_UNSIGNED_INT32), NAMED(CU_AD_FORMAT_SIGNED_INT8),
           NAMED(CU_AD_FORMAT_SIGNED_INT16), NAMED(CU_AD_FORMAT_SIGNED_INT32)),
    FLAGS("CU-array", NAMED(CUDA_ARRAY3D_SURFACE_LDST), NAMED(CUDA_ARRAY3D_COLOR_ATTACHMENT)),
    VALUES("CU-resource", NAMED(CU_RESOURCE_TYPE_ARRAY)),
    VALUES("CU-memory-handle", NAMED(CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD)),
    VALUES("CU-semaphore-handle", NAMED(CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD)),
    VALUES("CU-frame", NAMED(CU_EGL_FRAME_TYPE_ARRAY), NAMED(CU_EGL_FRAME_TYPE_PITCH)),
    VALUES("CU-color", NAMED(CU_EGL_COLOR_FORMAT_YUV420_PLANAR), NAMED(CU_EGL_COLOR_FORMAT_ARGB)),
#endif
};

static const Group *find_group(const char *name) {
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (strcmp(groups[i].name, name) == 0)
            return &groups[i];
    return NULL;
}

static const Constant *find(const Group *group, Word value) {
    for (const Constant *constant = group->constants; constant->name; constant++)
        if (constant->value == value)
            return constant;
    return NULL;
}

bool constants_have_group(const char *group) {
    return find_group(group) != NULL;
}

const char *constants_value_kind(const char *group, Word key) {
    const Constant *constant = find(find_group(group), key);
    return constant ? constant->value_kind : NULL;
}

bool constants_spell(const char *name, Word value, Text *text) {
    const Group *group = find_group(name);
    if (!group)
        return false;
    const Constant *exact = find(group, value);
    if (exact || !value) {
        text_add(text, exact ? exact->name : "0");
        return true;
    }
    for (const Constant *flag = group->constants; group->combines && flag->name; flag++) {
        if ((value & flag->value) != flag->value)
            continue;
        value &= ~flag->value;
        text_format(text, "%s%s", flag->name, value ? " | " : "");
    }
    if (value)
        text_format(text, "%#llx", (unsigned long long)value);
    return true;
}
