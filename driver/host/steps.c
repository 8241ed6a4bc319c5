/* The host's timeline: it uses objects through their mapped pointers. */
#include "base/memory.h"
#include "driver/dispatch/script.h"
#include "driver/host/state.h"

#include <stdlib.h>
#include <string.h>

struct HostLane {
    uint8_t *log;
};

static void begin(Lane *lane) {
    lane->host = memory_zeroed(1, sizeof *lane->host);
}

static void attach(Lane *lane, uint8_t timeline __attribute__((unused)), const uint8_t *log,
                   size_t size) {
    lane->host->log = size ? dispatch_keep(lane->dispatch, log, size, "host_log") : NULL;
}

static void write_access(Lane *lane, const Operation *operation, uint8_t *column, size_t pitch,
                         size_t size) {
    Dispatch *dispatch = lane->dispatch;
    Region region = step_subject(&operation->step);
    bool fills = step_has_target(&operation->step);
    const uint8_t *own = fills ? lane_staged(lane, operation) : lane->host->log + operation->offset;
    if (lane_object(lane, region)->kind == KIND_BUFFER)
        dispatch_copy(dispatch, fills ? column : (uint8_t *)own, fills ? own : column, size);
    else if (fills)
        script_line(dispatch, "copy_rows($p + $n * (size_t)$w, $w, $p, $w, $w, $n);", column,
                    region.y, pitch, pitch, own, size, size, region.height);
    else
        script_line(dispatch, "copy_rows($p, $w, $p + $n * (size_t)$w, $w, $w, $n);", own, size,
                    column, region.y, pitch, pitch, size, region.height);
}

void host_access(Lane *lane, const Operation *operation, uint8_t *base, size_t pitch) {
    Region region = step_subject(&operation->step);
    size_t texel = object_texel_size(lane_object(lane, region));
    size_t size = region.width * texel;
    if (lane->dispatch->script) {
        write_access(lane, operation, base + region.x * texel, pitch, size);
        return;
    }
    for (size_t row = 0; row < region.height; row++) {
        uint8_t *place = base + (region.y + row) * pitch + region.x * texel;
        if (step_has_target(&operation->step))
            memcpy(place, lane_staged(lane, operation) + row * size, size);
        else
            memcpy(lane->host->log + operation->offset + row * size, place, size);
    }
}

static void use_mapping(Lane *lane, const Operation *operation) {
    host_access(lane, operation, lane->hosted[step_subject(&operation->step).object], 0);
}

static void read_log(Lane *lane, uint8_t timeline __attribute__((unused)), size_t offset,
                     size_t size, int path __attribute__((unused)), uint8_t *bytes) {
    dispatch_copy(lane->dispatch, bytes, lane->host->log + offset, size);
}

static void end(Lane *lane) {
    free(lane->host->log);
    free(lane->host);
    lane->host = NULL;
}

static StepFn *const step_fns[ACTION_COUNT] = {
    [HOST_FILL] = use_mapping, [HOST_CHECK] = use_mapping};

const Backend backend_HOST = {
    .begin = begin,
    .attach = attach,
    .step_fns = step_fns,
    .read_log = read_log,
    .end = end,
};
