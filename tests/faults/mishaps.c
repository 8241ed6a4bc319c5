/* Faults that end, swell or disable the process, and the device under it. Nearly all are set off
 * by clEnqueueFillImage. What has to outlast a worker is kept in files in the current folder. */
#include "tests/faults/faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { RESET_TRIES = 4 };

static bool stuck;    /* the context, for the rest of the process */
static bool is_short; /* of memory for a large buffer, for the rest of the process */
static bool is_slow;  /* so that Fencepost's own next step takes long */
static bool primed;   /* by a buffer of 8 bytes, in any earlier program */

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

/* Makes the file, or adds a byte to it, and returns how often that has been done. */
static long mark(const char *path) {
    struct stat status = {0};
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (write(file, "x", 1) != 1 || fstat(file, &status) != 0)
        abort();
    close(file);
    return status.st_size;
}

static bool fault_is_once(const char *name) {
    return fault_is(name) && mark("struck") == 1;
}

static void log_as_kernel(const char *line) {
    const char *path = getenv("FENCEPOST_KERNEL_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (!log)
        abort();
    fprintf(log, "3,100,5000000,-;%s\n SUBSYSTEM=pci\n", line);
    fclose(log);
}

static void log_own_fault(void) {
    char line[128];
    snprintf(line, sizeof line,
             "NVRM: Xid (PCI:0000:3b:00): 31, pid=%d, name=fencepost-worke, MMU Fault", getpid());
    log_as_kernel(line);
}

static void take_memory(size_t mebibytes) {
    if (mmap(NULL, mebibytes << 20, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
        abort();
}

__attribute__((noinline)) static int descend(volatile int *above) { // NOLINT(misc-no-recursion)
    volatile int here[64] = {*above};
    return *above ? descend(here) + here[0] : 0;
}

__attribute__((noinline)) static void write_nowhere(void) {
    static volatile int *volatile nowhere;
    *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

static void *serve(void *unused __attribute__((unused))) {
    if (fault_is("thread-exit"))
        exit(7);
    descend(&(volatile int){1});
    return NULL;
}

/* With every signal blocked, as Mesa does. */
static void fail_on_own_thread(void) {
    pthread_t thread;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_create(&thread, NULL, serve, NULL);
    pthread_join(thread, NULL);
}

__attribute__((noinline)) static void wait_forever(void) {
    for (;;)
        pause();
}

__attribute__((noinline)) static void end_process(void) {
    static void (*volatile nothing)(void);
    if (fault_is("segv")) {
        printf("words on standard output");
        write_nowhere();
    }
    if (fault_is("null-call"))
        nothing(); // NOLINT(clang-analyzer-core.CallAndMessage)
    if (fault_is("wild"))
        raise(mark("struck") == 1 ? SIGSEGV : SIGBUS);
    if (fault_is("overflow"))
        descend(&(volatile int){1});
    if (fault_is("thread-overflow") || fault_is("thread-exit"))
        fail_on_own_thread();
    if (fault_is("xid")) {
        log_as_kernel("usb 1-1: reset high-speed USB device number 2");
        /* As in a container, the kernel's number for the process is another. */
        log_as_kernel("NVRM: Xid (PCI:0000:3b:00): 31, pid=5000001, MMU Fault");
        abort();
    }
    if (fault_is_once("xid-in-a-rerun"))
        abort();
    if (fault_is("xid-and-lives") || fault_is("xid-in-a-rerun"))
        log_own_fault();
    if (fault_is("xid-of-another"))
        log_as_kernel("NVRM: Xid (PCI:0000:3b:00): 31, pid=5000001, name=python3, MMU Fault");
    if (fault_is("fill-disk")) {
        int file = open("out/filler", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        while (write(file, (char[4096]){0}, 4096) > 0 && lseek(file, 0, SEEK_CUR) < 64 << 20)
            continue;
        abort();
    }
    if (fault_is("dead-device") || fault_is_once("reset-device")) {
        mark("dead");
        abort();
    }
    if (fault_is("unkillable") || fault_is("hang") ||
        (fault_is("error-then-hang") && exists("struck"))) {
        mark("hanging");
        wait_forever();
    }
}

/* As on a busy machine, the supervisor does not look for a while. */
static void hold_supervisor(void) {
    pid_t supervisor = getppid();
    kill(supervisor, SIGSTOP);
    if (fork() == 0) {
        sleep(1);
        kill(supervisor, SIGCONT);
        _exit(0);
    }
}

static void use_memory(void) {
    /* Bounded, in case the limit is not kept. */
    for (int i = 0; fault_is("runaway") && i < 256; i++) {
        take_memory(8);
        usleep(2000);
    }
    if (fault_is_once("glutton-unwatched"))
        hold_supervisor();
    if (fault_is("glutton") || fault_is("glutton-unwatched"))
        take_memory(500);
    if (fault_is_once("glutton-once")) {
        take_memory(500);
        wait_forever();
    }
    if (fault_is_once("killed-once")) {
        char line[96];
        snprintf(line, sizeof line, "Out of memory: Killed process %d (fencepost-worke)", getpid());
        log_as_kernel(line);
        raise(SIGKILL);
    }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color,
                          const size_t *origin, const size_t *region, cl_uint wait_count,
                          const cl_event *waits, cl_event *event) {
    end_process();
    use_memory();
    is_short |= fault_is_once("short-of-memory-once");
    if (fault_is("no-memory") || fault_is_once("no-memory-once") || is_short)
        return CL_OUT_OF_HOST_MEMORY;
    is_slow = fault_is("slow-error");
    if (is_slow)
        return CL_INVALID_VALUE;
    /* Each is a new finding. */
    if (fault_is("many-errors") || fault_is("power-cut"))
        return -2000 - (cl_int)mark("struck");
    if ((fault_is("rare-error") && mark("struck") % 150 == 0) || fault_is_once("error-then-hang") ||
        (fault_is("primed-error") && primed))
        return CL_INVALID_VALUE;
    stuck = fault_is("sticky");
    if (stuck)
        return CL_INVALID_COMMAND_QUEUE;
    return REAL(clEnqueueFillImage)(queue, image, color, origin, region, wait_count, waits, event);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *bytes,
                      cl_int *status) {
    static bool counted;
    if (fault_is("reset-device") && exists("dead") && !counted && mark("dead") > RESET_TRIES)
        unlink("dead");
    counted = true;
    primed |= size == 8;
    if (is_short && size > 1 << 20) {
        *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    if (!stuck && !exists("dead"))
        return REAL(clCreateBuffer)(context, flags, size, bytes, status);
    *status = CL_INVALID_CONTEXT;
    return NULL;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event) {
    static bool has_faulted;
    if (fault_is("xid-in-any-program") && !has_faulted)
        log_own_fault();
    has_faulted = true;
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, wait_count,
                                     waits, event);
}

/* The rest acts on the supervisor. Its patience is long, so its clock is made to run fast. */
static bool kill_failed;

int kill(pid_t process, int number) {
    kill_failed = fault_is("unkillable") && number == SIGKILL && exists("hanging");
    return kill_failed ? 0 : REAL(kill)(process, number);
}

static bool is_called_by_fencepost(const void *address) {
    Dl_info info;
    return dladdr(address, &info) && strstr(info.dli_fname, "fencepost-worker");
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    static time_t gained;
    /* The worker reads the clock between two runs, when it is in no driver's call. */
    if (is_slow && gettid() == getpid() && is_called_by_fencepost(__builtin_return_address(0)) &&
        mark("slept") <= 3)
        sleep(1);
    int status = REAL(clock_gettime)(clock, now);
    if (clock != CLOCK_MONOTONIC || strcmp(program_invocation_short_name, "fencepost") != 0)
        return status;
    int error = errno;
    struct stat outage; /* which it has begun to wait out once it has said so */
    gained +=
        kill_failed || (fault_is("dead-device") && stat("stderr", &outage) == 0 && outage.st_size);
    now->tv_sec += gained;
    errno = error;
    return status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
