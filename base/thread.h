/* Threads that run for the life of the process. */
#pragma once

/* The thread never takes SIGALRM, since libFuzzer's alarm is for the one that runs inputs. */
void thread_start(void *(*run)(void *), void *argument);
