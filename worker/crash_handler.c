#include "worker/crash_handler.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/sanitizers.h"
#include "base/status.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

enum { SIGNAL_STACK_SIZE = 128 << 10, PATIENT_MILLISECONDS = 2000 };

static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct sigaction earlier[SIGSYS + 1];
static SharedState *watched;
static pid_t worker; /* tells this process from a driver's forks */

/* False if another thread was first. A driver's threads often crash together, and the later ones
 * must not end the process under it. */
static bool claim(void) {
    Stack *stack = &watched->stack;
    if (getpid() != worker)
        return false;
    if (!atomic_exchange(&stack->claimed, true))
        return true;
    for (int i = 0; i < PATIENT_MILLISECONDS && !stack->done; i++)
        clock_sleep(0.001);
    return false;
}

static void note_thread(void) {
    bool ours = watched->breadcrumb.crashed = gettid() == getpid();
    for (size_t i = 0; i < MAX_THREADS - 1; i++)
        if (watched->thread_breadcrumbs[i].thread == gettid())
            ours = watched->thread_breadcrumbs[i].crashed = true;
    watched->breadcrumb.crashed_elsewhere = !ours;
}

static void record(const siginfo_t *info __attribute__((unused)), ucontext_t *context) {
#if defined(__x86_64__)
    greg_t *registers = context->uc_mcontext.gregs;
    mcontext_t before = context->uc_mcontext;
    /* A call through a bad pointer has no frame to unwind, so start from its caller. */
    if (info->si_signo == SIGSEGV && info->si_code > 0 &&
        (greg_t)info->si_addr == registers[REG_RIP]) {
        watched->stack.frames[watched->stack.count++] = (StackFrame){registers[REG_RIP]};
        registers[REG_RIP] = *(const greg_t *)registers[REG_RSP] - 1;
        registers[REG_RSP] += sizeof(greg_t);
    }
    stack_record(&watched->stack, registers[REG_RIP], false);
    context->uc_mcontext = before;
#elif defined(__aarch64__)
    stack_record(&watched->stack, context->uc_mcontext.pc, false);
#else
    (void)context;
    stack_record(&watched->stack, (uintptr_t)__builtin_return_address(0), true);
#endif
}

static void note_crash(int number, siginfo_t *info, void *context) {
    if (claim()) {
        watched->stack.signal = number;
        note_thread();
        record(info, context);
    }
    /* A night of core dumps would fill the disk. Unlike the limit, this also stops piped ones. */
    prctl(PR_SET_DUMPABLE, 0);
    sigaction(number, &earlier[number], NULL);
    /* A fault happens again on return; a signal that was sent does not. */
    if (info->si_code <= 0)
        raise(number);
}

static void show_stack(int number __attribute__((unused)), siginfo_t *info, void *context) {
    if (claim())
        record(info, context);
    /* The breadcrumb has to stay as it is until the supervisor has killed us. */
    for (;;)
        pause();
}

/* Replaces the C library's exit. The exit handlers would pull the drivers from under their own
 * threads, and the exit would then show as one of many crashes and hangs. */
void exit(int status) {
    if (watched && claim()) {
        note_thread();
        stack_record(&watched->stack, (uintptr_t)__builtin_return_address(0), true);
    }
    _exit(status);
}

/* A thread whose stack has overflowed can run a handler only on another one. */
static void *add_signal_stack(void) {
    stack_t spare = {.ss_size = SIGNAL_STACK_SIZE,
                     .ss_sp = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0)};
    return spare.ss_sp != MAP_FAILED && sigaltstack(&spare, NULL) == 0 ? spare.ss_sp : NULL;
}

/* The sanitizers have a pthread_create of their own. */
#if !WITH_ADDRESS_SANITIZER && !WITH_THREAD_SANITIZER
typedef struct {
    void *(*run)(void *);
    void *argument;
} Start;

static void drop_signal_stack(void *spare) {
    if (spare && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        munmap(spare, SIGNAL_STACK_SIZE);
}

static void *run_thread(void *argument) {
    Start start = *(Start *)argument;
    void *result = NULL;
    sigset_t fatal_ones;
    free(argument);
    /* Mesa starts threads with every signal blocked, and a blocked fault kills without a handler.
     */
    sigemptyset(&fatal_ones);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&fatal_ones, numbers[i]);
    pthread_sigmask(SIG_UNBLOCK, &fatal_ones, NULL);
    pthread_cleanup_push(drop_signal_stack, add_signal_stack());
    result = start.run(start.argument);
    pthread_cleanup_pop(true);
    return result;
}

/* Wraps the C library's pthread_create, to reach the drivers' threads. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
    __typeof__(&pthread_create) create = dlsym(RTLD_NEXT, "pthread_create");
    Start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (Start){run, argument};
    int error = create(thread, attributes, run_thread, start);
    if (error)
        free(start);
    return error; // NOLINT(clang-analyzer-unix.Malloc): the thread frees it
}
#endif

void crash_handler_install(SharedState *ipc) {
    struct sigaction action = {.sa_sigaction = note_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    watched = ipc;
    worker = getpid();
    add_signal_stack();
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, &earlier[numbers[i]]);
    action.sa_sigaction = show_stack;
    sigaction(STACK_SIGNAL, &action, NULL);
}
