/* The CUDA back end's state and shared helpers, for its own files and for bridges. */
#pragma once

#include "base/memory.h"
#include "driver/backend/backend.h"
#include "driver/cuda/calls.h"
#include "program/queues.h"
#include "program/subresource.h"

/* A private stream whose gate holds back another timeline. */
typedef struct {
    CUstream stream;
    CUevent passed;
} CudaHelper;

/* Contexts and their streams last as long as the process. */
typedef struct {
    CUcontext handle;
    CUfunction on_buffer, on_image;
    CUstream streams[STREAM_KIND_COUNT][MAX_TIMELINES];
    CUevent drained;
    CudaHelper helpers[MAX_TIMELINES]; /* by timeline */
} CudaContext;

typedef struct CudaDevice {
    CUdevice handle;
    CudaContext contexts[MAX_CONTEXTS];
} CudaDevice;

typedef struct {
    CUgraphicsResource resource; /* when it is shared, the rest is valid only while it is mapped */
    CUdeviceptr pointer;
    CUarray array;
    CUsurfObject surface; /* made when a launch first needs it */
    size_t pitch;         /* of an image that is at `pointer` */
} CudaObject;

typedef struct {
    CudaContext *context;
    CUstream stream;
    CUdeviceptr log;
    LIST(CUsurfObject)
    surfaces; /* all that the timeline made: a kernel may still be using a replaced one */
    LIST(CUtexObject) textures;
    LIST(CUevent) replaced; /* events of other contexts, whose names it has taken */
} CudaTimeline;

typedef struct {
    CUevent handle;
    uint8_t timeline; /* that last recorded it */
} CudaEvent;

typedef struct CudaLane {
    CudaTimeline timelines[MAX_TIMELINES];
    CudaObject *objects;
    CudaObject *consumed; /* by object: a frame's plane as its consumer has acquired it */
    CUarray **parts;      /* by object, where it has several: see program/subresource.h */
    CudaEvent *events;    /* by sync */
    /* A pinned copy of the staging area, kept from run to run. An upload from ordinary memory
     * may wait for its stream. */
    uint8_t *pinned;
    size_t pinned_size;
} CudaLane;

/* One end of a rectangle copy: a place in an array, or rows on the device or the host. */
typedef struct {
    CUarray array;
    size_t x_bytes, y, z;
    CUdeviceptr pointer;
    const void *host;
    size_t pitch;      /* 0 when the rows are packed */
    size_t layer_rows; /* from one layer to the next; 0 when they are packed */
} CudaPlace;

/* devices.c */
void cuda_list(Dispatch *dispatch, Listing *listing);
void cuda_open(Device *device, int index);
/* Makes the context current, creating it on first use. */
CudaContext *cuda_enter_context(Device *device, size_t index);
/* The timeline's stream in this context, which is current. It is created on first use. */
CUstream cuda_stream_for(Lane *lane, CudaContext *context, uint8_t timeline);
CUstream cuda_enter(Lane *lane, uint8_t index);

/* objects.c */
CUarray_format cuda_array_format(Format format);
/* The object as this timeline has it. */
CudaObject *cuda_object(const Lane *lane, uint8_t timeline, uint32_t index);
/* The arrays of an image that is made or mapped in this API, one for each of its parts. */
CUarray *cuda_parts(const Lane *lane, uint32_t index);
CudaPlace cuda_place(const Lane *lane, uint8_t timeline, Region region);
/* `shape` is a region of an image. */
void cuda_copy_rectangle(Lane *lane, CUstream stream, CudaPlace from, CudaPlace to, Region shape);
/* And the texture objects. */
void cuda_destroy_surfaces(Lane *lane);
/* The same for an object that has only ever had one, while other contexts may be at work. */
void cuda_destroy_surface_of(Lane *lane, uint32_t object);

/* churn.c */
void cuda_churn(Lane *lane, const Operation *operation, StepFn *perform);

/* stall.c */
/* Makes the timeline's helper in this context, which is current, unless it has one. */
CUstream cuda_prepare_helper(Dispatch *dispatch, CudaContext *context, uint8_t timeline);
/* Holds the stream back as the stall says. */
void cuda_close_gate(Dispatch *dispatch, CUstream stream, const Operation *stall);
StepFn cuda_stall, cuda_stall_by_wait;

/* steps.c */
StepFn cuda_recreate;
extern StepFn *const cuda_step_fns[ACTION_COUNT];
