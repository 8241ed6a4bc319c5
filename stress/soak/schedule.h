/* Which cycles of a soak have new programs, and which run those again. A new program may rightly
 * add to a driver's caches, for as long as new ones come, so only repeats can show a leak. The
 * programs are renewed ever more seldom, which makes the caches' growth a few single steps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Of one process. A program set is one cycle's programs. Empty when zeroed, apart from `varies`. */
typedef struct {
    bool varies;            /* or else all program sets are the same */
    uint64_t first, count;  /* the program sets that are being repeated */
    uint64_t wanted;        /* how many more of them are to come */
    uint64_t repeats, turn; /* in all, and of these */
    uint64_t renewal;       /* after how many repeats */
} SoakSchedule;

typedef struct {
    uint64_t number;
    bool is_new;
} Cycle;

Cycle schedule_next(SoakSchedule *schedule);
/* Ends a run of new program sets early. */
void schedule_settle(SoakSchedule *schedule);
