/* GPU faults and resets that the kernel logs for our workers. One can harm every user of the GPU,
 * so the worker is killed, its programs are held for a finding, and no session runs anything until
 * that has been taken. */
#pragma once

#include "runner/supervisor/supervisor.h"

/* The ending of such a worker. */
#define GPU_FAULT "gpu-fault"

/* Whether any of these drivers is for hardware. */
bool gpu_fault_is_possible(const Description *description);
/* The first fault from the number `*next` on that may be this process's, or NULL. It moves `*next`
 * past those that are not. */
const KernelFault *gpu_fault_find(size_t *next, pid_t process, const Description *description);
/* For the supervisor: a fault that names this process is no other worker's. */
void gpu_fault_note_worker(pid_t process);

/* Keeps the shared state and the output of a worker that has been killed for its `fault`. */
void gpu_fault_hold(const Worker *worker);
bool gpu_fault_is_held(void);
/* Hands over a held fault, as a worker without a process. The caller calls worker_free. */
bool gpu_fault_take(Worker *worker);
/* False if the worker had begun no program. */
bool gpu_fault_describe(const Worker *worker, Finding *finding);
