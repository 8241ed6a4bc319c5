/* What a timeline's checks read straight into the host's memory. It stays there, in a second copy
 * of the log, since writing it to the device's could wait for that one's earlier copies. Only the
 * thread that has the timeline uses it. */
#pragma once

#include "base/memory.h"
#include "driver/backend/backend.h"

typedef struct {
    uint8_t *bytes;                 /* or NULL, if no check reads to the host */
    LIST(const Operation *) checks; /* that have been issued */
} HostLog;

/* It starts as `log` does, so that a read which skips bytes cannot pass. */
void host_log_prepare(HostLog *host, const Lane *lane, uint8_t timeline, const uint8_t *log,
                      size_t size);
/* Where the check is to put its bytes. */
uint8_t *host_log_claim(HostLog *host, const Operation *check);
/* Completes a part of the log, which is made of whole checks and was read by this path. */
void host_log_add(const HostLog *host, const Lane *lane, size_t offset, size_t size, int path,
                  uint8_t *log);
void host_log_free(HostLog *host);
