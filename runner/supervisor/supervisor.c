#include "runner/supervisor/supervisor.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/status.h"
#include "finding/poison.h"
#include "finding/results.h"
#include "runner/supervisor/footprint.h"
#include "runner/supervisor/gpu_fault.h"
#include "runner/supervisor/kernel_log.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SLEEP_MILLISECONDS = 50, MAX_OUTPUT_SIZE = 256 << 20, SPARE_DESCRIPTOR = 10 };
#define KILL_SECONDS 30.0
/* A longer gap between two looks means that we were suspended or busy, and says nothing of the
 * worker. */
#define MAX_LOOK_SECONDS 0.5
/* A thread that is stuck in the kernel takes no signal. */
#define STACK_SECONDS 2.0
/* The kernel may speak of a fault well before a call reports it. */
#define KERNEL_LEAD_SECONDS 10.0

/* A worker that has run no program for this long is not testing, though it may be reading a corpus.
 */
#define IDLE_SECONDS 5.0
/* A freezer sends no SIGCONT, so only the gap tells of it. A busy supervisor's gaps are shorter. */
#define FROZEN_SECONDS 5.0
/* For the rest of a fault's lines, which must not be held against the next worker. */
#define FAULT_SETTLING_SECONDS 0.2
/* The kernel's line may come just after the crash, or after its own watchdog has fired. Nothing is
 * run again before then. */
#define LATE_FAULT_SECONDS 0.05
#define LATE_HANG_SECONDS 3.0

static pid_t unkillable;
static double suspended_seconds;

static void map_ipc(Worker *worker) {
    worker->ipc =
        mmap(NULL, sizeof(SharedState), PROT_READ | PROT_WRITE, MAP_SHARED, worker->memory, 0);
    if (worker->ipc == MAP_FAILED)
        fatal("cannot map memory to share with a worker: %s", strerror(errno));
}

Worker worker_duplicate(const Worker *worker) {
    Worker copy = *worker;
    copy.memory = fcntl(worker->memory, F_DUPFD_CLOEXEC, 0);
    copy.output = fcntl(worker->output, F_DUPFD_CLOEXEC, 0);
    map_ipc(&copy);
    return copy;
}

void worker_init(Worker *worker, const Request *request, double timeout) {
    *worker = (Worker){.memory = memfd_create("fencepost-shared-state", MFD_CLOEXEC),
                       .output = memfd_create("fencepost-output", MFD_CLOEXEC),
                       .socket = -1,
                       .timeout = timeout};
    if (worker->memory < 0 || worker->output < 0 ||
        ftruncate(worker->memory, sizeof(SharedState)) != 0 ||
        fcntl(worker->output, F_SETFL, O_APPEND) != 0)
        fatal("cannot make memory to share with a worker: %s", strerror(errno));
    map_ipc(worker);
    worker->ipc->size = sizeof(SharedState);
    worker->ipc->request = *request;
}

/* A crash here is the driver's, and no business of the handlers that the parent has. */
static void serve_in_fork(const Worker *worker) {
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        signal(numbers[i], SIG_DFL);
    worker->serve(worker->ipc);
}

static void set_poison(void) {
    const char *others = getenv(POISON_VARIABLE);
    char *value = string_format("%s%s" POISON_VALUE, others ? others : "", others ? ":" : "");
    setenv(POISON_VARIABLE, value, 1);
    free(value);
}

static _Noreturn void become_worker(const Worker *worker, const char *path, int socket) {
    /* Move the descriptors clear first, since one may sit where another belongs. */
    int memory = fcntl(worker->memory, F_DUPFD_CLOEXEC, SPARE_DESCRIPTOR);
    int output = fcntl(worker->output, F_DUPFD_CLOEXEC, SPARE_DESCRIPTOR);
    socket = fcntl(socket, F_DUPFD_CLOEXEC, SPARE_DESCRIPTOR);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(memory, IPC_DESCRIPTOR);
    dup2(socket, SOCKET_DESCRIPTOR);
    /* These signals reach the whole process group, and only the supervisor may stop a worker. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    footprint_prefer_oom_kill();
    if (worker->poisons)
        set_poison();
    if (worker->serve)
        serve_in_fork(worker);
    else
        execl(path, path, NULL);
    fprintf(stderr, "cannot run %s: %s\n", path, strerror(errno));
    _exit(STATUS_OWN_FAILURE);
}

void worker_start(Worker *worker) {
    SharedState *ipc = worker->ipc;
    char *path = file_beside_executable("fencepost-worker");
    int sockets[2];
    if (unkillable)
        fatal("stopped: worker %d still holds the device", unkillable);
    if (!worker->serve && access(path, X_OK) != 0)
        fatal("cannot run %s: %s", path, strerror(errno));
    memset(&ipc->breadcrumb, 0, sizeof ipc->breadcrumb);
    memset(ipc->thread_breadcrumbs, 0, sizeof ipc->thread_breadcrumbs);
    ipc->finished = ipc->refused = ipc->poisoned = false;
    ipc->checking = false;
    ipc->startup_error = (StartupError){0};
    ipc->ready = false;
    ipc->recent.count = 0;
    memset(&ipc->stack, 0, sizeof ipc->stack);
    worker->stack.count = 0;
    ipc->memory_limit = footprint_limit(ipc->needed_memory);
    ipc->in_program = ipc->holds_finding = false;
    *worker->ending = '\0';
    kernel_log_follow();
    worker->next_fault = kernel_log_count_faults();
    worker->earlier_kills = footprint_count_kills();
    if (ftruncate(worker->output, 0) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        fatal("cannot start a worker: %s", strerror(errno));
    worker->pid = process_fork("a worker");
    if (!worker->pid)
        become_worker(worker, path, sockets[1]);
    close(sockets[1]);
    free(path);
    worker->socket = sockets[0];
    worker->started = worker->last_look = clock_now();
    worker->stuck_for = worker->asleep_for = worker->idle_for = 0;
    gpu_fault_note_worker(worker->pid);
}

static void name_signal(Worker *worker, int number) {
    /* The handler itself can crash or hang on a stack that is damaged. */
    int first = worker->ipc->stack.signal;
    const char *name = sigabbrev_np(first ? first : number);
    snprintf(worker->ending, sizeof worker->ending, "SIG%s", name ? name : "NAL");
}

static void forget_process(Worker *worker) {
    stack_copy(&worker->stack, &worker->ipc->stack);
    close(worker->socket);
    worker->socket = -1;
    worker->pid = 0;
}

static bool reap(Worker *worker) {
    int status = 0;
    if (waitpid(worker->pid, &status, WNOHANG) != worker->pid)
        return false;
    if (!WIFSIGNALED(status))
        snprintf(worker->ending, sizeof worker->ending, "exit-%d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGKILL && !worker->ipc->stack.signal &&
             (footprint_count_kills() > worker->earlier_kills ||
              kernel_log_tells_of_killing(worker->pid)))
        snprintf(worker->ending, sizeof worker->ending, OUT_OF_MEMORY);
    else
        name_signal(worker, WTERMSIG(status));
    forget_process(worker);
    return true;
}

void worker_kill(Worker *worker) {
    if (!worker->pid)
        return;
    kill(worker->pid, SIGKILL);
    for (double deadline = clock_now() + KILL_SECONDS; !reap(worker); clock_sleep(0.001)) {
        if (clock_now() > deadline) {
            unkillable = worker->pid;
            complain(STATUS_OWN_FAILURE,
                     "worker %d cannot be killed: it is stuck in the kernel's driver", unkillable);
            forget_process(worker);
            return;
        }
    }
}

pid_t workers_unkillable(void) {
    return unkillable;
}

static void kill_with_stack(Worker *worker) {
    const Stack *stack = &worker->ipc->stack;
    int thread = shared_breadcrumb(worker->ipc)->thread;
    if (!worker->serve && !stack->claimed &&
        tgkill(worker->pid, thread ? thread : worker->pid, STACK_SIGNAL) == 0)
        for (double deadline = clock_now() + STACK_SECONDS; !stack->done && clock_now() < deadline;)
            clock_sleep(0.001);
    worker_kill(worker);
}

typedef struct {
    bool is_stopped; /* by a signal or a debugger */
    uint64_t ticks;  /* of processor time, in all its threads */
} Activity;

static Activity activity_of(pid_t process) {
    enum { USER_TIME_FIELD = 11, SYSTEM_TIME_FIELD };
    Activity activity = {0};
    Text status = process_read(process, "stat");
    char *rest = status.size ? strrchr(status.bytes, ')') : NULL;
    strsep(&rest, " ");
    activity.is_stopped = rest && (*rest == 'T' || *rest == 't');
    for (int field = 0; rest && field <= SYSTEM_TIME_FIELD; field++) {
        const char *word = strsep(&rest, " ");
        activity.ticks += field >= USER_TIME_FIELD ? strtoull(word, NULL, 10) : 0;
    }
    text_free(&status);
    return activity;
}

static bool is_hung(Worker *worker) {
    const SharedState *ipc = worker->ipc;
    const Breadcrumb *breadcrumb = &ipc->breadcrumb;
    double now = clock_now();
    double step = MIN(now - worker->last_look, MAX_LOOK_SECONDS);
    uint64_t progress = breadcrumb->progress;
    for (size_t i = 0; i < MAX_THREADS - 1; i++)
        progress += ipc->thread_breadcrumbs[i].progress;
    bool is_still = progress == worker->last_progress;
    worker->last_look = now;
    worker->last_progress = progress;
    Activity activity = is_still ? activity_of(worker->pid) : (Activity){0};
    if (activity.is_stopped) {
        worker->lost_seconds += step;
        return false;
    }
    worker->stuck_for = is_still && breadcrumb->busy ? worker->stuck_for + step : 0;
    bool is_asleep = is_still && breadcrumb->busy && activity.ticks == worker->last_ticks;
    worker->asleep_for = is_asleep ? worker->asleep_for + step : 0;
    worker->last_ticks = activity.ticks;
    worker->idle_for =
        is_still && !breadcrumb->busy && !ipc->in_program ? worker->idle_for + step : 0;
    worker->lost_seconds += worker->idle_for > IDLE_SECONDS ? step : 0;
    bool hung =
        worker->stuck_for > worker->timeout + breadcrumb->allowance ||
        (worker->expects_deadlock && worker->asleep_for > DEADLOCK_SECONDS + breadcrumb->allowance);
    worker->lost_seconds += hung ? worker->stuck_for : 0;
    return hung;
}

static bool is_over_limit(const Worker *worker) {
    uint64_t held = footprint_of(worker->pid);
    uint64_t limit = footprint_limit(worker->ipc->needed_memory);
    worker->ipc->memory_limit = limit;
    return held > limit;
}

static Event look(Worker *worker) {
    char byte = 0;
    bool byte_came = recv(worker->socket, &byte, 1, MSG_DONTWAIT) == 1;
    /* A short job can take its memory and end between two looks. */
    if (byte_came && !(worker->ipc->replay.resting && is_over_limit(worker)))
        return EVENT_FINDING;
    if (reap(worker))
        return worker->ipc->finished ? EVENT_FINISHED : EVENT_DIED;
    if (is_hung(worker)) {
        kill_with_stack(worker);
        return worker->stack.signal ? EVENT_DIED : EVENT_HUNG;
    }
    if (byte_came || is_over_limit(worker)) {
        kill_with_stack(worker);
        snprintf(worker->ending, sizeof worker->ending, OUT_OF_MEMORY);
        return EVENT_DIED;
    }
    if (lseek(worker->output, 0, SEEK_END) > MAX_OUTPUT_SIZE && !worker->ipc->replay.trace &&
        ftruncate(worker->output, 0) != 0)
        fatal("cannot drop a worker's old output: %s", strerror(errno));
    return EVENT_NONE;
}

static void note_suspension(void) {
    static double last_look;
    double now = clock_now();
    bool was_stopped = interrupt_take_continuation();
    if (last_look > 0 && (was_stopped || now - last_look > FROZEN_SECONDS))
        suspended_seconds += now - last_look;
    last_look = now;
}

double workers_suspended_seconds(void) {
    return suspended_seconds;
}

static bool has_gpu_fault(Worker *worker, pid_t process) {
    kernel_log_follow();
    const KernelFault *fault =
        gpu_fault_find(&worker->next_fault, process, &worker->ipc->description);
    if (!fault)
        return false;
    worker->fault = *fault;
    worker->fault.is_named |= fault->process == process;
    worker_kill(worker);
    snprintf(worker->ending, sizeof worker->ending, GPU_FAULT);
    clock_sleep(FAULT_SETTLING_SECONDS);
    gpu_fault_hold(worker);
    return true;
}

Event worker_look(Worker *worker) {
    pid_t process = worker->pid;
    note_suspension();
    if (!process)
        return EVENT_NONE;
    worker->trouble_began =
        MAX(worker->started, clock_now() - worker->stuck_for - KERNEL_LEAD_SECONDS);
    Event event = look(worker);
    if (event >= EVENT_DIED && gpu_fault_is_possible(&worker->ipc->description) &&
        !kernel_log_trouble())
        clock_sleep(event == EVENT_HUNG ? LATE_HANG_SECONDS : LATE_FAULT_SECONDS);
    return has_gpu_fault(worker, process) ? EVENT_DIED : event;
}

void workers_sleep(const Worker *workers, size_t count) {
    struct pollfd *sockets = memory_zeroed(count, sizeof *sockets);
    for (size_t i = 0; i < count; i++)
        sockets[i] = (struct pollfd){workers[i].socket, POLLIN};
    poll(sockets, count, SLEEP_MILLISECONDS);
    /* A dying worker's socket closes a little before it can be reaped. */
    for (size_t i = 0; i < count; i++)
        if (sockets[i].revents & POLLHUP)
            clock_sleep(0.001);
    free(sockets);
}

Event worker_await(Worker *worker) {
    Event event = EVENT_NONE;
    while ((event = worker_look(worker)) == EVENT_NONE)
        workers_sleep(worker, 1);
    return event;
}

void worker_resume(Worker *worker, bool known) {
    worker->ipc->known = known;
    send(worker->socket, "", 1, MSG_NOSIGNAL);
}

void worker_output(const Worker *worker, size_t limit, Text *text) {
    off_t end = lseek(worker->output, 0, SEEK_END);
    size_t size = end > 0 ? MIN((size_t)end, limit) : 0;
    char *bytes = memory_uninitialized(size);
    ssize_t got = pread(worker->output, bytes, size, end - (off_t)size);
    for (ssize_t i = 0; i < got; i++)
        if (bytes[i] != '\n' && bytes[i] != '\t' && (bytes[i] < ' ' || bytes[i] > '~'))
            bytes[i] = '?';
    text_append(text, bytes, got > 0 ? (size_t)got : 0);
    free(bytes);
}

void worker_free(Worker *worker) {
    worker_kill(worker);
    munmap(worker->ipc, sizeof(SharedState));
    close(worker->memory);
    close(worker->output);
}
