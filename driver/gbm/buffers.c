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
    if (info->type == CHANNEL_UNORM && format != FORMAT_BGRA8)
        memcpy(&fourcc, codes[info->channel_size / 2][info->channels / 2], sizeof fourcc);
    return fourcc;
}

static void read_layout(Door *door, DmaBuf *buffer) {
    buffer->modifier = door_gbm_bo_get_modifier(door, buffer->bo);
    int count = door_gbm_bo_get_plane_count(door, buffer->bo);
    if (count < 1 || count > GBM_MAX_PLANES) {
        door_fail(door, "gbm_bo_get_plane_count", "the count is impossible", NULL);
        return;
    }
    buffer->plane_count = count;
    for (int plane = 0; plane < count; plane++) {
        buffer->offsets[plane] = door_gbm_bo_get_offset(door, buffer->bo, plane);
        buffer->pitches[plane] = door_gbm_bo_get_stride_for_plane(door, buffer->bo, plane);
    }
}

static void export_by_gbm(Door *door, DmaBuf *buffer) {
    buffer->fd = door_gbm_bo_get_fd(door, buffer->bo);
    if (buffer->fd < 0)
        door_fail(door, "gbm_bo_get_fd", "no result", NULL);
    buffer->has_fd = !door->failed;
}

static void export_by_prime(Door *door, struct gbm_device *gbm, DmaBuf *buffer) {
    PrimeHandle prime = {door_gbm_bo_get_handle(door, buffer->bo), O_RDWR | O_CLOEXEC};
    door_ioctl(door, door_gbm_device_get_fd(door, gbm), PRIME_HANDLE_TO_FD, &prime);
    buffer->fd = prime.fd;
    buffer->has_fd = !door->failed;
}

static void map(Door *door, DmaBuf *buffer, uint32_t texel_size) {
    /* A driver that knows no modifiers has still promised GBM_BO_USE_LINEAR. */
    if (buffer->plane_count != 1 ||
        (buffer->modifier != MODIFIER_LINEAR && buffer->modifier != MODIFIER_UNKNOWN))
        door_fail(door, "gbm_bo_create", "the buffer is not linear", NULL);
    size_t size = buffer->offsets[0] + (size_t)buffer->pitches[0] * (buffer->height - 1) +
                  (size_t)buffer->width * texel_size;
    void *mapping = door_mmap(door, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, buffer->fd, 0);
    if (mapping == MAP_FAILED) {
        door_fail(door, "mmap", strerror(errno), NULL);
        return;
    }
    buffer->mapping = mapping;
    buffer->mapping_size = size;
}

DmaBuf dma_buf_create(Door *door, struct gbm_device *gbm, Format format, uint32_t width,
                      uint32_t height, DmaBufKind kind) {
    DmaBuf buffer = {.width = width, .height = height, .fourcc = dma_buf_fourcc(format)};
    uint32_t usage = GBM_BO_USE_RENDERING | (kind == DMA_BUF_FREE ? 0 : GBM_BO_USE_LINEAR);
    buffer.bo = door_gbm_bo_create(door, gbm, width, height, buffer.fourcc, usage);
    if (kind == DMA_BUF_MAPPED_PRIME)
        export_by_prime(door, gbm, &buffer);
    else
        export_by_gbm(door, &buffer);
    read_layout(door, &buffer);
    if (kind >= DMA_BUF_MAPPED)
        map(door, &buffer, format_texel_size(format));
    return buffer;
}

void dma_buf_sync(Door *door, const DmaBuf *buffer, uint64_t flags) {
    struct dma_buf_sync sync = {flags};
    if (door->script)
        script_line(door, "sync_dma_buf(&$w, DMA_BUF_SYNC_$s | DMA_BUF_SYNC_$s);", buffer->variable,
                    flags & DMA_BUF_SYNC_END ? "END" : "START",
                    !(flags & DMA_BUF_SYNC_WRITE) ? "READ"
                    : flags & DMA_BUF_SYNC_READ   ? "RW"
                                                  : "WRITE");
    else
        door_ioctl(door, buffer->fd, DMA_BUF_IOCTL_SYNC, &sync);
}

void dma_buf_destroy(Door *door, DmaBuf *buffer) {
    if (buffer->variable) {
        script_line(door, "destroy_dma_buf(&$w);", buffer->variable);
        return;
    }
    if (buffer->mapping)
        door_munmap(door, buffer->mapping, buffer->mapping_size);
    /* EGL has a reference of its own, and has not taken ours (DMA-1). */
    if (buffer->has_fd)
        close(buffer->fd);
    if (buffer->bo)
        door_gbm_bo_destroy(door, buffer->bo);
    *buffer = (DmaBuf){0};
}
