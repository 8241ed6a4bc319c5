#include "base/thread.h"

#include "base/status.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

void thread_start(void *(*run)(void *), void *argument) {
    sigset_t alarm;
    sigset_t before;
    pthread_t thread;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, &before);
    int error = pthread_create(&thread, NULL, run, argument);
    if (error)
        fatal("cannot start a thread: %s", strerror(error));
    pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
