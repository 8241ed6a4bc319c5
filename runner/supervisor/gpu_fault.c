#include "runner/supervisor/gpu_fault.h"

#include "base/memory.h"
#include "finding/describe.h"

static pid_t recent_workers[1024];
static size_t worker_count;
static LIST(Worker) held;

void gpu_fault_note_worker(pid_t process) {
    recent_workers[worker_count++ % COUNT_OF(recent_workers)] = process;
}

static bool was_a_worker(pid_t process) {
    for (size_t i = 0; i < MIN(worker_count, COUNT_OF(recent_workers)); i++)
        if (recent_workers[i] == process)
            return true;
    return false;
}

bool gpu_fault_is_possible(const Description *description) {
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (description->capabilities.apis[api].usable &&
            !description->drivers[api].device.software)
            return true;
    return false;
}

/* In a container the kernel's process ids are not ours, so an unknown id may be this worker. */
const KernelFault *gpu_fault_find(size_t *next, pid_t process, const Description *description) {
    for (const KernelFault *fault; (fault = kernel_log_fault(*next)); ++*next)
        if (fault->process == process ||
            (!fault->has_other_owner && !was_a_worker(fault->process) &&
             (gpu_fault_is_possible(description) || kernel_log_is_chosen())))
            return fault;
    return NULL;
}

void gpu_fault_hold(const Worker *worker) {
    LIST_ADD(held, worker_duplicate(worker));
}

bool gpu_fault_is_held(void) {
    return held.count;
}

bool gpu_fault_take(Worker *worker) {
    if (!held.count)
        return false;
    *worker = held.items[--held.count];
    return true;
}

bool gpu_fault_describe(const Worker *worker, Finding *finding) {
    const SharedState *ipc = worker->ipc;
    Program program;
    Plan plan;
    if (!shared_get_program(ipc, &program))
        return false;
    plan_build(&plan, &program, program.check);
    finding_from_gpu_fault(finding, &plan, worker->fault.code, worker->fault.line);
    finding_add_gl_config(finding, &ipc->description.capabilities, &program);
    if (!worker->fault.is_named)
        describe_add_line(finding,
                          "The kernel's line does not name this worker, so another process "
                          "on the machine may have caused it.");
    plan_free(&plan);
    program_free(&program);
    return true;
}
