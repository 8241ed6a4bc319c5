#include "stress/soak/cpu_contention.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Other jobs hold a worker back only if they are busy and leave little idle. */
#define LEAST_OTHERS 0.15
#define MOST_IDLE 0.2

enum { MOST_BYTES = 1 << 20 };

/* The sum of some of the words of a text, which count from 0. */
static double add_up(const char *words, int first, int last) {
    double sum = 0;
    for (int i = 0; i <= last; i++) {
        words += strspn(words, " ");
        sum += i >= first ? strtod(words, NULL) : 0;
        words += strcspn(words, " ");
    }
    return sum;
}

static double ticks_of(pid_t process) {
    enum { USER = 12, SYSTEM }; /* from the bracket that ends its name */
    Text text = process_read(process, "stat");
    const char *rest = strrchr(text_string(&text), ')');
    double ticks = rest ? add_up(rest, USER, SYSTEM) : 0;
    text_free(&text);
    return ticks;
}

Ticks cpu_contention_count_ticks(pid_t worker) {
    enum { USER = 1, IDLE = 4, WAITING, STOLEN = 8 };
    Text text = {0};
    file_read("/proc/stat", MOST_BYTES, &text, NULL);
    Ticks ticks = {worker, add_up(text_string(&text), USER, STOLEN),
                   add_up(text_string(&text), IDLE, WAITING),
                   ticks_of(getpid()) + ticks_of(worker)};
    text_free(&text);
    return ticks;
}

bool cpu_contention_between(Ticks before, Ticks after, Contention *contention) {
    double all = after.all - before.all;
    *contention = (Contention){0};
    if (!before.worker || before.worker != after.worker || all <= 0 || after.ours < before.ours)
        return false;
    double idle = (after.idle - before.idle) / all;
    contention->others = MAX(1 - idle - (after.ours - before.ours) / all, 0);
    contention->is_crowded = contention->others >= LEAST_OTHERS && idle <= MOST_IDLE;
    return true;
}
