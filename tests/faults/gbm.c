/* Faults in GBM and in dma-bufs. vgem's mappings are live and coherent, and so forgive any misuse.
 * With or without a fault, this layer makes them as strict as a GPU's may be: gbm_bo_map gives a
 * staging copy (DMA-6), and a dma-buf's mapping works only inside DMA_BUF_IOCTL_SYNC (DMA-4). */
#include "tests/faults/faults.h"

#include <gbm.h>
#include <linux/dma-buf.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MAX_LIVE = 64, PADDING = 24, POISON = 0xa5 };

typedef struct {
    uint8_t *live, *copy;
    void *map;
    uint32_t live_stride, row_size, rows, transfer;
} Staging;

typedef struct {
    uint8_t *address;
    size_t size;
    int fd;
    uint64_t access; /* from a START to its END */
} Mapping;

static Mapping mappings[MAX_LIVE];
static int live_objects;

static void require(bool holds, const char *misuse) {
    if (holds)
        return;
    fprintf(stderr, "misuse: %s\n", misuse);
    abort();
}

struct gbm_bo *gbm_bo_create(struct gbm_device *gbm, uint32_t width, uint32_t height,
                             uint32_t format, uint32_t flags) {
    struct gbm_bo *bo = REAL(gbm_bo_create)(gbm, width, height, format, flags);
    live_objects += bo != NULL;
    require(live_objects <= MAX_LIVE, "buffer objects leak");
    return bo;
}

void gbm_bo_destroy(struct gbm_bo *bo) {
    live_objects--;
    REAL(gbm_bo_destroy)(bo);
}

/* Every buffer of vgem's is linear, though Mesa does not say so. */
uint64_t gbm_bo_get_modifier(struct gbm_bo *bo __attribute__((unused))) {
    return 0;
}

int gbm_bo_get_fd(struct gbm_bo *bo) {
    if (fault_is("gbm-leaked-fd"))
        REAL(gbm_bo_get_fd)(bo);
    return REAL(gbm_bo_get_fd)(bo);
}

void *gbm_bo_map(struct gbm_bo *bo, uint32_t x, uint32_t y, uint32_t width, uint32_t height,
                 uint32_t flags, uint32_t *stride, void **map_data) {
    Staging staging = {
        .row_size = width * REAL(gbm_bo_get_bpp)(bo) / 8, .rows = height, .transfer = flags};
    staging.live =
        REAL(gbm_bo_map)(bo, x, y, width, height, flags, &staging.live_stride, &staging.map);
    if (!staging.live)
        return NULL;
    size_t pitch = *stride = staging.row_size + PADDING;
    Staging *kept = *map_data = malloc(sizeof staging + pitch * height);
    require(kept, "out of memory");
    staging.copy = memset(kept + 1, POISON, pitch * height);
    for (size_t row = 0; flags & GBM_BO_TRANSFER_READ && row < height; row++)
        memcpy(staging.copy + row * pitch, staging.live + row * staging.live_stride,
               staging.row_size);
    *kept = staging;
    return staging.copy;
}

void gbm_bo_unmap(struct gbm_bo *bo, void *map_data) {
    Staging *staging = map_data;
    size_t rows = staging->rows - fault_is("gbm-lost-row");
    for (size_t row = 0; staging->transfer & GBM_BO_TRANSFER_WRITE && row < rows; row++)
        memcpy(staging->live + row * staging->live_stride,
               staging->copy + row * (staging->row_size + PADDING), staging->row_size);
    REAL(gbm_bo_unmap)(bo, staging->map);
    free(staging);
}

/* Drivers map dma-bufs too, on any thread, and are left alone. */
static bool is_fencepost(const void *caller) {
    Dl_info info;
    return dladdr(caller, &info) && !strstr(info.dli_fname, ".so");
}

static Mapping *mapping_at(const void *address) {
    for (size_t i = 0; i < MAX_LIVE; i++)
        if (mappings[i].address == address)
            return &mappings[i];
    return NULL;
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset) {
    struct statfs system;
    void *address = (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
    if (address == MAP_FAILED || fd < 0 || fstatfs(fd, &system) != 0 ||
        system.f_type != DMA_BUF_MAGIC || !is_fencepost(__builtin_return_address(0)))
        return address;
    Mapping *mapping = mapping_at(NULL);
    require(mapping, "mappings leak");
    *mapping = (Mapping){address, len, fd};
    mprotect(address, len, PROT_NONE);
    return address;
}

int munmap(void *addr, size_t len) {
    Mapping *mapping = is_fencepost(__builtin_return_address(0)) ? mapping_at(addr) : NULL;
    if (mapping) {
        require(!mapping->access, "a START has no END");
        *mapping = (Mapping){0};
    }
    return (int)syscall(SYS_munmap, addr, len);
}

static void synchronize(Mapping *mapping, uint64_t flags) {
    uint64_t access = flags & DMA_BUF_SYNC_RW;
    bool writes = access & DMA_BUF_SYNC_WRITE;
    if (!(flags & DMA_BUF_SYNC_END)) {
        require(!mapping->access, "a START has no END");
        mapping->access = access;
        mprotect(mapping->address, mapping->size, PROT_READ | (writes ? PROT_WRITE : 0));
        return;
    }
    require(mapping->access == access, "an END has no START with the same flags");
    if (writes && fault_is("dma-buf-bad-flush"))
        mapping->address[0] ^= 0x10;
    mapping->access = 0;
    mprotect(mapping->address, mapping->size, PROT_NONE);
}

int ioctl(int fd, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    for (size_t i = 0; request == DMA_BUF_IOCTL_SYNC && i < MAX_LIVE; i++)
        if (mappings[i].address && mappings[i].fd == fd)
            synchronize(&mappings[i], ((struct dma_buf_sync *)argument)->flags);
    return (int)syscall(SYS_ioctl, fd, request, argument);
}
