#include "driver/gbm/buffers.h"

#include "driver/dispatch/script.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* DRM_IOCTL_PRIME_HANDLE_TO_FD, whose header comes only with libdrm's. */
typedef struct {
    uint32_t handle, flags;
    int32_t fd;
} PrimeHandle;
#define PRIME_HANDLE_TO_FD _IOWR('d', 0x2d, PrimeHandle)

uint32_t dma_buf_fourcc(Format format) {
    /* By half the number of bytes, and of channels. DRM names the highest channel first. */
    static const char *const codes[2][3] = {{"R8  ", "GR88", "AB24"}, {"R16 ", "GR32", "AB48"}};
    const FormatInfo *info = &formats[format];
    uint32_t fourcc = 0;
    if (format == FORMAT_RGB10_A2)
        memcpy(&fourcc, "AB30", sizeof fourcc);
    if (info->type == CHANNEL_UNORM && format != FORMAT_BGRA8)
        memcpy(&fourcc, codes[info->channel_size / 2][info->channels / 2], sizeof fourcc);
    return fourcc;
}

static void read_layout(Dispatch *dispatch, DmaBuf *buffer) {
    buffer->modifier = call_gbm_bo_get_modifier(dispatch, buffer->bo);
    int count = call_gbm_bo_get_plane_count(dispatch, buffer->bo);
    if (count < 1 || count > GBM_MAX_PLANES) {
        dispatch_fail(dispatch, "gbm_bo_get_plane_count", "the count is impossible", NULL);
        return;
    }
    buffer->plane_count = count;
    for (int plane = 0; plane < count; plane++) {
        buffer->offsets[plane] = call_gbm_bo_get_offset(dispatch, buffer->bo, plane);
        buffer->pitches[plane] = call_gbm_bo_get_stride_for_plane(dispatch, buffer->bo, plane);
    }
}

static void export_by_gbm(Dispatch *dispatch, DmaBuf *buffer) {
    buffer->fd = call_gbm_bo_get_fd(dispatch, buffer->bo);
    if (buffer->fd < 0)
        dispatch_fail(dispatch, "gbm_bo_get_fd", "no result", NULL);
    buffer->has_fd = !dispatch->failed;
}

static void export_by_prime(Dispatch *dispatch, struct gbm_device *gbm, DmaBuf *buffer) {
    PrimeHandle prime = {call_gbm_bo_get_handle(dispatch, buffer->bo), O_RDWR | O_CLOEXEC};
    call_ioctl(dispatch, call_gbm_device_get_fd(dispatch, gbm), PRIME_HANDLE_TO_FD, &prime);
    buffer->fd = prime.fd;
    buffer->has_fd = !dispatch->failed;
}

static void map(Dispatch *dispatch, DmaBuf *buffer, uint32_t texel_size) {
    /* A driver that knows no modifiers has still promised GBM_BO_USE_LINEAR. */
    if (buffer->plane_count != 1 ||
        (buffer->modifier != MODIFIER_LINEAR && buffer->modifier != MODIFIER_UNKNOWN))
        dispatch_fail(dispatch, "gbm_bo_create", "the buffer is not linear", NULL);
    size_t size = buffer->offsets[0] + (size_t)buffer->pitches[0] * (buffer->height - 1) +
                  (size_t)buffer->width * texel_size;
    void *mapping =
        call_mmap(dispatch, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, buffer->fd, 0);
    if (mapping == MAP_FAILED) {
        dispatch_fail(dispatch, "mmap", strerror(errno), NULL);
        return;
    }
    buffer->mapping = mapping;
    buffer->mapping_size = size;
}

DmaBuf dma_buf_create(Dispatch *dispatch, struct gbm_device *gbm, Format format, uint32_t width,
                      uint32_t height, DmaBufKind kind) {
    DmaBuf buffer = {.width = width, .height = height, .fourcc = dma_buf_fourcc(format)};
    uint32_t usage = GBM_BO_USE_RENDERING | (kind == DMA_BUF_FREE ? 0 : GBM_BO_USE_LINEAR);
    buffer.bo = call_gbm_bo_create(dispatch, gbm, width, height, buffer.fourcc, usage);
    if (kind == DMA_BUF_MAPPED_PRIME)
        export_by_prime(dispatch, gbm, &buffer);
    else
        export_by_gbm(dispatch, &buffer);
    read_layout(dispatch, &buffer);
    if (kind >= DMA_BUF_MAPPED)
        map(dispatch, &buffer, format_texel_size(format));
    return buffer;
}

void dma_buf_sync(Dispatch *dispatch, const DmaBuf *buffer, uint64_t flags) {
    struct dma_buf_sync sync = {flags};
    if (dispatch->script)
        script_line(dispatch, "sync_dma_buf(&$w, DMA_BUF_SYNC_$s | DMA_BUF_SYNC_$s);",
                    buffer->variable, flags & DMA_BUF_SYNC_END ? "END" : "START",
                    !(flags & DMA_BUF_SYNC_WRITE) ? "READ"
                    : flags & DMA_BUF_SYNC_READ   ? "RW"
                                                  : "WRITE");
    else
        call_ioctl(dispatch, buffer->fd, DMA_BUF_IOCTL_SYNC, &sync);
}

void dma_buf_destroy(Dispatch *dispatch, DmaBuf *buffer) {
    if (buffer->variable) {
        script_line(dispatch, "destroy_dma_buf(&$w);", buffer->variable);
        return;
    }
    if (buffer->mapping)
        call_munmap(dispatch, buffer->mapping, buffer->mapping_size);
    /* EGL has a reference of its own, and has not taken ours (DMA-1). */
    if (buffer->has_fd)
        close(buffer->fd);
    if (buffer->bo)
        call_gbm_bo_destroy(dispatch, buffer->bo);
    *buffer = (DmaBuf){0};
}
