/* How much memory a worker holds, and how much it may. Sizes are in bytes unless they say MiB. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* The cause of a crash in which the worker passed its limit. */
#define OUT_OF_MEMORY "out-of-memory"

/* For every later worker. 0 brings back the default: 4 GiB, or if that is less, an even share among
 * the jobs of three quarters of the machine's or the container's memory. */
void footprint_set_limit(uint64_t mebibytes);
void footprint_share_among(unsigned jobs);
/* The default grows for programs that rightly need much: `needed` is their Cost's memory. */
uint64_t footprint_limit(uint64_t needed);
/* Its own and its shared memory, in RAM or swapped out, without mapped files. 0 if it has gone. */
uint64_t footprint_of(pid_t process);
/* All the memory of the machine, or of the container. */
uint64_t footprint_of_machine(void);
/* How many processes the kernel has killed for lack of memory since it started. */
uint64_t footprint_count_kills(void);
/* Makes this process the first that the kernel kills for lack of memory. */
void footprint_prefer_oom_kill(void);
