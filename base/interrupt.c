#include "base/interrupt.h"

#include "base/clock.h"
#include "base/memory.h"

#include <signal.h>
#include <stdatomic.h>

/* timeout(1) and service managers signal a process and then its group, which is one request. */
#define ECHO_SECONDS 1.0

static _Atomic double came_at;
static _Atomic bool was_continued;

static void note(int number) {
    if (!interrupt_came()) {
        came_at = clock_now();
    } else if (number != SIGHUP && interrupt_age() > ECHO_SECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void note_continuation(int number __attribute__((unused))) {
    was_continued = true;
}

bool interrupt_take_continuation(void) {
    return atomic_exchange(&was_continued, false);
}

void interrupt_watch(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        /* nohup asks for SIGHUP to be ignored. */
        if (numbers[i] != SIGHUP || before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    action.sa_handler = note_continuation;
    sigaction(SIGCONT, &action, NULL);
}

bool interrupt_came(void) {
    return came_at > 0;
}

bool interrupt_came_callback(void *unused __attribute__((unused))) {
    return interrupt_came();
}

double interrupt_age(void) {
    return interrupt_came() ? clock_now() - came_at : 0;
}
