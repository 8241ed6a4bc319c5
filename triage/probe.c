#include "triage/probe.h"

#include "base/status.h"
#include "triage/rig.h"

#include <unistd.h>

static bool probe(Exchange *exchange) {
    static Rig rig;
    const Request *request = &exchange->request;
    bool works = rig_open(&rig, &exchange->beacon, &request->selection, request->apis,
                          request->bridges, &exchange->problem);
    /* The driver may not survive what comes next. */
    exchange->description = rig.device.description;
    if (!works || !request->bridges)
        return works;
    works = rig_probe(&rig, (Bridge)__builtin_ctz(request->bridges), &exchange->problem);
    exchange->description = rig.device.description;
    return works;
}

void probe_serve(Exchange *exchange) {
    const Request *request = &exchange->request;
    if (request->task == TASK_LIST)
        device_list(&(Door){&exchange->beacon}, (Api)__builtin_ctz(request->apis),
                    &exchange->listing);
    else
        exchange->refused = !probe(exchange);
    exchange->finished = true;
    _exit(STATUS_CLEAN);
}
