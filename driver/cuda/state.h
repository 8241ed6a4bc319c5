/* The CUDA back end's state and shared helpers, for its own files and for bridges. */
#pragma once

#include "driver/backend.h"
#include "driver/cuda/calls.h"

/* Contexts and their streams last as long as the process. */
typedef struct {
    CUcontext handle;
    CUfunction on_buffer, on_image;
    CUstream streams[SET_COUNT][MAX_TIMELINES];
    CUevent drained;
} CudaContext;

typedef struct CudaDevice {
    CUdevice handle;
    CudaContext contexts[MAX_CONTEXTS];
    CudaContext *current;
} CudaDevice;

typedef struct {
    CUgraphicsResource resource; /* when it is shared, the rest is valid only while it is mapped */
    CUdeviceptr pointer;
    CUarray array;
    CUsurfObject surface; /* made when a launch first needs it */
} CudaObject;

typedef struct {
    CudaContext *context;
    CUstream stream;
    CUdeviceptr log;
} CudaTimeline;

typedef struct {
    CUevent handle;
    CudaContext *context;
} CudaEvent;

typedef struct {
    CUsurfObject handle;
    uint8_t timeline;
} CudaSurface;

typedef struct CudaLane {
    CudaTimeline timelines[MAX_TIMELINES];
    CudaObject *objects;
    CudaEvent *events;     /* by sync */
    CudaSurface *surfaces; /* all that were made: a kernel may still be using a replaced one */
    size_t surface_count, surface_capacity;
    /* A pinned copy of the staging area, kept from batch to batch. An upload from ordinary memory
     * may wait for its stream. */
    uint8_t *pinned;
    size_t pinned_size;
} CudaLane;

/* One end of a rectangle copy: a place in an array, or packed rows on the device or the host. */
typedef struct {
    CUarray array;
    size_t x_bytes, y;
    CUdeviceptr pointer;
    const void *host;
} CudaPlace;

/* devices.c */
void cuda_list(Door *door, Listing *listing);
void cuda_open(Device *device, int index);
/* Makes the context current, creating it on first use. */
CudaContext *cuda_enter_context(Device *device, size_t index);
CUstream cuda_enter(Lane *lane, uint8_t timeline);

/* objects.c */
CudaPlace cuda_place(const Lane *lane, Region region);
/* `shape` is a region of an image. */
void cuda_copy_rectangle(Lane *lane, CUstream stream, CudaPlace from, CudaPlace to, Region shape);
void cuda_destroy_surfaces(Lane *lane);

/* steps.c */
extern Performer *const cuda_performers[ACTION_COUNT];
