/* The host's timeline: it uses objects through their mapped pointers. */
#include "base/memory.h"
#include "driver/backend.h"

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
    lane->host->log = size ? memory_copy(log, size) : NULL;
}

static void fill(Lane *lane, const Operation *operation) {
    Region target = operation->step.target;
    memcpy(lane->hosted[target.object] + target.x, lane_staged(lane, operation), target.width);
}

static void check(Lane *lane, const Operation *operation) {
    Region source = operation->step.source;
    memcpy(lane->host->log + operation->offset, lane->hosted[source.object] + source.x,
           source.width);
}

static void read_log(Lane *lane, uint8_t timeline __attribute__((unused)), size_t offset,
                     size_t size, int path __attribute__((unused)), uint8_t *bytes) {
    memcpy(bytes, lane->host->log + offset, size);
}

static void end(Lane *lane) {
    free(lane->host->log);
    free(lane->host);
    lane->host = NULL;
}

static Performer *const performers[ACTION_COUNT] = {[HOST_FILL] = fill, [HOST_CHECK] = check};

const Backend host_backend = {
    .begin = begin,
    .attach = attach,
    .performers = performers,
    .read_log = read_log,
    .end = end,
};
