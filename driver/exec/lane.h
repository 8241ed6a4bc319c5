/* The stages of a lane, which is one program's run. The executor takes each API through a stage
 * before the next stage. Private to driver/. */
#pragma once

#include "driver/backend/backend.h"
#include "driver/exec/executor.h"
#include "oracle/model/contents.h"

typedef struct {
    Lane lane;
    Run *run;
    unsigned apis;     /* that it uses, as a bit for each */
    BridgeSet bridges; /* that it uses */
    Api owners[MAX_OBJECTS];
    uint8_t *hosted[MAX_OBJECTS];
    Contents contents;                /* the model */
    uint32_t next;                    /* the operation to issue */
    uint32_t backlogs[MAX_TIMELINES]; /* of out-of-order queues: steps since the host last waited */
    uint8_t *logs[MAX_TIMELINES];     /* poison at first, and in the end what the timeline logged */
} LaneState;

typedef void Stage(LaneState *lane_state, Api api);

void lane_init(LaneState *lane_state);
/* For another run of the same plan, on the objects of the last. */
void lane_start_over(LaneState *lane_state);
Stage lane_attach, lane_begin_bridges, lane_create, lane_write_first, lane_share, lane_create_views,
    lane_write, lane_drain, lane_reclaim, lane_fetch_logs, lane_tidy, lane_unshare, lane_end,
    lane_dispose;
void lane_free(LaneState *lane_state);
/* Calls the run's `stop`; for an operation, only if the run is to stop before that one. */
void lane_stop(const Lane *lane, const Run *run, const Operation *before);
/* Adds the time that it takes to `times`, unless that is NULL. */
void lane_issue(Lane *lane, const Operation *operation, Times *times);

/* verify.c. Each needs the lane drained, does nothing once it has a verdict, and may give it one.
 */

/* Takes the model through every operation, comparing the fetched logs on the way. */
void verify_logs(LaneState *lane_state);
/* Compares the objects that this API owns with the model, which has reached `next`. After a
 * witness's mismatch, it finds out whether that witness's own call is at fault. */
Stage verify_objects;
/* For a serial run: takes the model through the last operation issued, and compares its log. */
void verify_operation(LaneState *lane_state);
