/* Starts the drivers. They are never shut down, since several do not survive that, so a process
 * opens one Device and keeps it. Not thread-safe, and not safe across fork. */
#pragma once

#include "driver/description.h"
#include "driver/doorway.h"

typedef struct StartupLog StartupLog;

typedef struct {
    StartupTrial trial;
    Failure failure;
} StartupError;

typedef struct {
    Door *door;
    Selection selection;
    Description description;
    struct GlDevice *gl;
    struct ClDevice *cl;
    struct CudaDevice *cuda;
    void *bridged[BRIDGE_COUNT]; /* what each bridge keeps for the life of the process */
    int64_t references;          /* see census.h */
    bool drops_shaders; /* for images, after each program: there are thousands, and each is large */

    /* For startup.h. */
    StartupLog *log;        /* NULL in a worker */
    StartupTrial trials[3]; /* in progress: an API, a profile of it, and an ability at the most */
    size_t trial_depth;
    StartupError refusal; /* the trial for which a worker could not open it, if any */
    Claim bridge_claim;   /* of the bridge that was opened last */
} Device;

void device_list(Door *door, Api api, Listing *listing);
/* Opens the APIs in `wanted`, which has a bit for each, and those of the bridges; and the
 * selection's flavours, each with those of its bridges that are in `shared`. With a log, this is
 * a survey: what fails is only left out, as long as each bridge works in some flavour. */
bool device_open(Device *device, Door *door, const Selection *selection, unsigned wanted,
                 BridgeSet shared, StartupLog *log, Problem *problem);
/* Puts the door's failure into words, and recovers the door. Returns false. */
bool device_refuse(Door *door, Problem *problem);
/* The same for a trial that has failed, now or in an earlier process of the survey. */
bool device_refuse_trial(Device *device, const StartupTrial *trial, Problem *problem);
