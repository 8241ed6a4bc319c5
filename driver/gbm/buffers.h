/* Images in GBM buffer objects, exported as dma-bufs. */
#pragma once

#include "driver/gbm/calls.h"
#include "program/format.h"

/* From drm_fourcc.h, which comes only with libdrm's headers. */
#define MODIFIER_LINEAR UINT64_C(0)
#define MODIFIER_UNKNOWN UINT64_C(0x00ffffffffffffff)

typedef enum {
    DMA_BUF_FREE, /* laid out as the driver likes */
    DMA_BUF_LINEAR,
    DMA_BUF_MAPPED, /* linear, with a mapping of its dma-buf */
    /* The same, but exported by the kernel's own call: Mesa's software drivers export read-only. */
    DMA_BUF_MAPPED_PRIME,
    DMA_BUF_KIND_COUNT
} DmaBufKind;

/* A zeroed one holds nothing. */
typedef struct {
    struct gbm_bo *bo;
    uint32_t width, height, fourcc;
    uint64_t modifier;
    int plane_count; /* a driver may keep compression data in further planes of the one dma-buf */
    uint32_t offsets[GBM_MAX_PLANES], pitches[GBM_MAX_PLANES];
    bool has_fd;
    int fd;
    uint8_t *mapping;
    size_t mapping_size;
    Word variable; /* in a dry run, that of the exported file */
} DmaBuf;

/* The DRM format with the same bytes, or 0 if there is none. */
uint32_t dma_buf_fourcc(Format format);
/* The caller destroys the result, even if the dispatcher has failed. */
DmaBuf dma_buf_create(Dispatch *dispatch, struct gbm_device *gbm, Format format, uint32_t width,
                      uint32_t height, DmaBufKind kind);
/* Takes the flags of DMA_BUF_IOCTL_SYNC. */
void dma_buf_sync(Dispatch *dispatch, const DmaBuf *buffer, uint64_t flags);
/* The dispatcher must not have failed, unless it is in a clean-up. */
void dma_buf_destroy(Dispatch *dispatch, DmaBuf *buffer);
