#include "driver/backend/host_log.h"

#include "driver/dispatch/script.h"

#include <stdlib.h>

static bool reads_to_host(Action action) {
    return actions[action].verb == VERB_CHECK &&
           (action_awaits_operands(action) || action == CL_READ_BUFFER || action == CL_READ_RECT ||
            action == CL_READ_IMAGE);
}

void host_log_prepare(HostLog *host, const Lane *lane, uint8_t timeline, const uint8_t *log,
                      size_t size) {
    const Program *program = lane->program;
    for (size_t i = 0; i < program->step_count && !host->bytes; i++)
        if (program->steps[i].timeline == timeline && reads_to_host(program->steps[i].action))
            host->bytes = dispatch_keep(lane->dispatch, log, size, "read_back");
}

uint8_t *host_log_claim(HostLog *host, const Operation *check) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the list is one of pointers.
    LIST_ADD(host->checks, check);
    return host->bytes + check->offset;
}

void host_log_add(const HostLog *host, const Lane *lane, size_t offset, size_t size, int path,
                  uint8_t *log) {
    for (size_t i = host->checks.count; i-- > 0;) {
        const Operation *check = host->checks.items[i];
        if (check->offset < offset)
            return;
        /* The second path takes the copy that this check made in the device's log. */
        bool is_in_both = check->step.action == GL_DOWNLOAD_BUFFER;
        if (check->offset - offset < size && !(path && is_in_both))
            dispatch_copy(lane->dispatch, log + (check->offset - offset),
                          host->bytes + check->offset,
                          region_size(lane->program, check->step.source));
    }
}

void host_log_free(HostLog *host) {
    free(host->bytes);
    free(host->checks.items);
}
