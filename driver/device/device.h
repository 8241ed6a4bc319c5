/* The drivers that a process has started. */
#pragma once

#include "driver/device/description.h"
#include "driver/dispatch/dispatch.h"

typedef struct StartupLog StartupLog;

typedef struct {
    StartupTrial trial;
    Failure failure;
} StartupError;

typedef struct {
    Dispatch *dispatch;
    Selection selection;
    Description description;
    struct GlDevice *gl;
    struct ClDevice *cl;
    struct CudaDevice *cuda;
    void *bridged[BRIDGE_COUNT]; /* what each bridge keeps for the life of the process */
    int64_t references;          /* see driver/exec/resource_usage.h */
    bool drops_shaders; /* for images, after each program: there are thousands, and each is large */

    /* For startup.h. */
    StartupLog *log;        /* NULL in a worker */
    StartupTrial trials[3]; /* in progress: an API, a profile of it, and an ability at the most */
    size_t trial_depth;
    StartupError refusal; /* the trial for which a worker could not open it, if any */
    Claim bridge_claim;   /* of the bridge that was opened last */
} Device;

/* Puts the dispatcher's failure into words, and recovers the dispatcher. Returns false. */
bool device_take_error(Dispatch *dispatch, Error *error);
/* The same for a trial that has failed, now or in an earlier process of the discovery. */
bool device_take_trial_error(Device *device, const StartupTrial *trial, Error *error);
