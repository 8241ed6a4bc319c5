/* Threads that run for the life of the process. */
#pragma once

/* The thread never takes SIGALRM, since libFuzzer's alarm must reach the one that runs the input.
 */
void thread_start(void *(*run)(void *), void *argument);
