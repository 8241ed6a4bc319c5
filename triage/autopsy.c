#include "triage/autopsy.h"

#include "base/memory.h"

#include <string.h>

enum { QUOTED_OUTPUT_SIZE = 700 };

static bool was_in_driver(const Worker *worker) {
    const Beacon *beacon = exchange_beacon(worker->exchange);
    bool our_exit = strcmp(worker->ending, "exit-3") == 0 && !beacon->in_call;
    /* Between two batches a driver's threads may still be clearing up after the first. */
    if (beacon->place.phase == PHASE_IDLE)
        return beacon->struck_elsewhere;
    return beacon->place.phase > PHASE_OPEN && beacon->place.phase < PHASE_COUNT && !our_exit;
}

static bool read_beacon(const Worker *worker, Event event, Finding *finding) {
    const Beacon *beacon = exchange_beacon(worker->exchange);
    uint32_t lane = beacon->alone ? beacon->lone_lane : beacon->place.lane;
    Program program;
    if (!was_in_driver(worker) || !exchange_get_program(worker->exchange, lane, &program))
        return false;
    Plan plan;
    plan_build(&plan, &program, program.check);
    if (event == EVENT_HUNG)
        finding_from_beacon(finding, FINDING_HANG, "timeout", beacon, &plan);
    else
        finding_from_beacon(finding, FINDING_CRASH, worker->ending, beacon, &plan);
    finding_add_flavour(finding, &worker->exchange->description.capabilities, &program);
    finding->lane = lane;
    plan_free(&plan);
    program_free(&program);
    return true;
}

/* Looks for an error if that is what the worker had, and otherwise for a crash or a hang. */
static bool locate(const Worker *failed, bool error, Finding *finding) {
    Request request = failed->exchange->request;
    request.task = TASK_LOCATE;
    Worker worker;
    worker_init(&worker, &request, failed->timeout);
    worker.exchange->repeat = failed->exchange->repeat;
    Program program;
    for (uint32_t lane = 0; exchange_get_program(failed->exchange, lane, &program); lane++) {
        exchange_add_program(worker.exchange, &program);
        program_free(&program);
    }
    worker_start(&worker);
    Event event = worker_await(&worker);
    for (; event == EVENT_FINDING && !error; event = worker_await(&worker))
        worker_resume(&worker, false);
    if (event == EVENT_FINDING)
        *finding = worker.exchange->finding;
    bool located =
        event == EVENT_FINDING || (event != EVENT_FINISHED && read_beacon(&worker, event, finding));
    worker_free(&worker);
    return located;
}

bool autopsy(const Worker *worker, Event event, Finding *finding, Problem *problem) {
    const Exchange *exchange = worker->exchange;
    if (event == EVENT_FINDING) {
        *finding = exchange->finding;
        if (exchange->poisoned && finding->kind == FINDING_ERROR && !finding->serial)
            locate(worker, true, finding);
        return true;
    }
    /* SIGKILL comes from outside, so it is the driver's doing only if it comes again. */
    bool killed = event == EVENT_DIED && strcmp(worker->ending, "SIGKILL") == 0;
    bool blamed = !killed && read_beacon(worker, event, finding);
    if ((blamed && finding->serial) || (exchange->batch_count && locate(worker, false, finding)) ||
        blamed)
        return true;
    Text output = {0};
    worker_output(worker, QUOTED_OUTPUT_SIZE, &output);
    refuse(problem, 0, "a worker %s%s %s%s%s", event == EVENT_HUNG ? "hung" : "ended with ",
           event == EVENT_HUNG ? "" : worker->ending,
           killed ? "from outside; is the machine short of memory?"
           : exchange->beacon.place.phase == PHASE_OPEN ? "while it started the drivers"
                                                        : "outside the drivers",
           output.size ? "\nIts last output:\n" : "", text_string(&output));
    text_free(&output);
    return false;
}
