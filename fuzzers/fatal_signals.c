#include "fuzzers/fatal_signals.h"

#include "base/memory.h"

#include <signal.h>
#include <unistd.h>

static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct sigaction earlier[SIGSYS + 1];
static Exchange *watched;

static void note(int number, siginfo_t *info, void *context __attribute__((unused))) {
    bool ours = watched->beacon.struck = gettid() == getpid();
    for (size_t i = 0; i < MAX_THREADS - 1; i++)
        if (watched->thread_beacons[i].thread == gettid())
            ours = watched->thread_beacons[i].struck = true;
    watched->beacon.struck_elsewhere = !ours;
    sigaction(number, &earlier[number], NULL);
    /* A fault happens again on return; a signal that was sent does not. */
    if (info->si_code <= 0)
        raise(number);
}

void fatal_signals_watch(Exchange *exchange) {
    struct sigaction action = {.sa_sigaction = note, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    watched = exchange;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, &earlier[numbers[i]]);
}
