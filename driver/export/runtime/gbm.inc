/* GBM and dma-bufs, as in driver/gbm/ and driver/bridges/dma_buf.c. */

//: open_drm_node
static struct gbm_device *gbm;

static struct gbm_device *open_drm_node(const char *path) {
    int node = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (node < 0)
        return NULL;
    ioctl(node, _IO('d', 0x1f) /* DRM_IOCTL_DROP_MASTER */, 0);
    return gbm_create_device(node);
}

//: open_egl_gbm
static void open_egl_gbm(const char *seen_on, Profile profile) {
    void *devices[32];
    int count = 0;
    glob_t nodes = {.gl_pathc = 0};
    load_egl("EGL_KHR_platform_gbm", profile);
    glob("/dev/dri/{card,renderD}[0-9]*", GLOB_BRACE, NULL, &nodes);
    for (size_t i = 0; i < nodes.gl_pathc && count < 32; i++)
        count += (devices[count] = open_drm_node(nodes.gl_pathv[i])) != NULL;
    if (!count)
        end_with(CANNOT_RUN, "no node in /dev/dri can be opened");
    gbm = devices[choose_egl_display(EGL_PLATFORM_GBM_KHR, devices, count, seen_on, profile)];
}

//: open_node_of_display
/* Mesa's software driver cannot map what it imports on a render node. */
static void open_node_of_display(void) {
    const EGLint render = 0x3377; /* EGL_DRM_RENDER_NODE_FILE_EXT */
    EGLAttrib device = 0;
    EGL(eglQueryDisplayAttribEXT(egl_display, EGL_DEVICE_EXT, &device));
    if (!gl_device.is_software)
        gbm = open_drm_node(eglQueryDeviceStringEXT((EGLDeviceEXT)device, render));
    if (!gbm)
        gbm = open_drm_node(eglQueryDeviceStringEXT((EGLDeviceEXT)device, EGL_DRM_DEVICE_FILE_EXT));
    if (!gbm)
        end_with(CANNOT_RUN, "the EGL display has no DRM node that can be opened");
}

//: DmaBuf
typedef enum { ANY_LAYOUT, LINEAR_AND_MAPPED } Layout;

typedef struct {
    struct gbm_bo *bo;
    uint32_t fourcc, width, height, offsets[GBM_MAX_PLANES], pitches[GBM_MAX_PLANES];
    uint64_t modifier;
    int descriptor, plane_count;
    uint8_t *mapped, *texels;
    size_t mapped_size;
} DmaBuf;

static void destroy_dma_buf(DmaBuf *buffer) {
    if (buffer->mapped)
        STATUS(munmap(buffer->mapped, buffer->mapped_size));
    close(buffer->descriptor);
    gbm_bo_destroy(buffer->bo);
}

static int export_by_prime(struct gbm_bo *bo) {
    struct {
        uint32_t handle, flags;
        int32_t descriptor;
    } prime = {gbm_bo_get_handle(bo).u32, O_RDWR | O_CLOEXEC, -1};
    STATUS(ioctl(gbm_device_get_fd(gbm), _IOWR('d', 0x2d, prime) /* HANDLE_TO_FD */, &prime));
    return prime.descriptor;
}

static DmaBuf new_dma_buf(const char *code, uint32_t width, uint32_t height, size_t texel_size,
                          Layout layout) {
    static bool exports_read_only; /* as Mesa's software drivers do */
    DmaBuf buffer = {.width = width, .height = height};
    memcpy(&buffer.fourcc, code, sizeof buffer.fourcc);
    if (layout == ANY_LAYOUT)
        buffer.bo = gbm_bo_create(gbm, width, height, buffer.fourcc, GBM_BO_USE_RENDERING);
    if (!buffer.bo)
        CHECK(buffer.bo = gbm_bo_create(gbm, width, height, buffer.fourcc,
                                        GBM_BO_USE_RENDERING | GBM_BO_USE_LINEAR));
    if (layout == LINEAR_AND_MAPPED && exports_read_only)
        buffer.descriptor = export_by_prime(buffer.bo);
    else
        CHECK((buffer.descriptor = gbm_bo_get_fd(buffer.bo)) >= 0);
    buffer.modifier = gbm_bo_get_modifier(buffer.bo);
    CHECK((buffer.plane_count = gbm_bo_get_plane_count(buffer.bo)) <= GBM_MAX_PLANES);
    for (int plane = 0; plane < buffer.plane_count; plane++) {
        buffer.offsets[plane] = gbm_bo_get_offset(buffer.bo, plane);
        buffer.pitches[plane] = gbm_bo_get_stride_for_plane(buffer.bo, plane);
    }
    if (layout == ANY_LAYOUT)
        return buffer;
    buffer.mapped_size =
        buffer.offsets[0] + (size_t)buffer.pitches[0] * (height - 1) + width * texel_size;
    void *start = mmap(NULL, buffer.mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                       buffer.descriptor, 0);
    if (start == MAP_FAILED && !exports_read_only && !is_supported) {
        exports_read_only = true;
        destroy_dma_buf(&buffer);
        return new_dma_buf(code, width, height, texel_size, layout);
    }
    if (start == MAP_FAILED)
        call_failed(__LINE__, "mmap", strerror(errno));
    buffer.mapped = start;
    buffer.texels = buffer.mapped + buffer.offsets[0];
    return buffer;
}

static bool egl_takes_modifier(const DmaBuf *buffer) {
    EGLuint64KHR modifiers[256];
    EGLint count = 0;
    if (buffer->modifier != 0x00ffffffffffffff /* DRM_FORMAT_MOD_INVALID */ &&
        egl_has(egl_display, "EGL_EXT_image_dma_buf_import_modifiers"))
        EGL(eglQueryDmaBufModifiersEXT(egl_display, (EGLint)buffer->fourcc, 256, modifiers, NULL,
                                       &count));
    for (EGLint i = 0; i < count && i < 256; i++)
        if (modifiers[i] == buffer->modifier)
            return true;
    return false;
}

static EGLImage import_dma_buf(const DmaBuf *buffer) {
#define PLANE(n)                                                                                   \
    {EGL_DMA_BUF_PLANE##n##_FD_EXT, EGL_DMA_BUF_PLANE##n##_OFFSET_EXT,                             \
     EGL_DMA_BUF_PLANE##n##_PITCH_EXT, EGL_DMA_BUF_PLANE##n##_MODIFIER_LO_EXT,                     \
     EGL_DMA_BUF_PLANE##n##_MODIFIER_HI_EXT}
    static const EGLAttrib keys[GBM_MAX_PLANES][5] = {PLANE(0), PLANE(1), PLANE(2), PLANE(3)};
    EGLAttrib list[64] = {EGL_WIDTH, buffer->width, EGL_HEIGHT, buffer->height,
                          EGL_LINUX_DRM_FOURCC_EXT, buffer->fourcc};
    EGLAttrib *next = &list[6];
    int key_count = egl_takes_modifier(buffer) ? 5 : 3;
    for (int plane = 0; plane < buffer->plane_count; plane++) {
        const EGLAttrib values[5] = {buffer->descriptor, buffer->offsets[plane],
                                     buffer->pitches[plane], (uint32_t)buffer->modifier,
                                     (uint32_t)(buffer->modifier >> 32)};
        for (int i = 0; i < key_count; i++)
            *next++ = keys[plane][i], *next++ = values[i];
    }
    *next = EGL_NONE;
    EGLImage made = EGL_NO_IMAGE;
    EGL(made = eglCreateImage(egl_display, EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT, NULL, list));
    return made;
}

//: sync_dma_buf
static void sync_dma_buf(const DmaBuf *buffer, uint64_t flags) {
    struct dma_buf_sync request = {flags};
    while (ioctl(buffer->descriptor, DMA_BUF_IOCTL_SYNC, &request) != 0)
        if (errno != EINTR && errno != EAGAIN)
            call_failed(__LINE__, "ioctl(DMA_BUF_IOCTL_SYNC)", strerror(errno));
}
