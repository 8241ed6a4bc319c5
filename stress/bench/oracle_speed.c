#include "stress/bench/oracle_speed.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/status.h"
#include "oracle/model/contents.h"
#include "oracle/model/pattern.h"

#include <stdlib.h>
#include <string.h>

/* A 2048x2048 RGBA8 frame. */
enum { OBJECT_SIZE = 16 << 20 };

static void keep_best(double *best, double *start) {
    double now = clock_now();
    *best = MAX(*best, OBJECT_SIZE / (now - *start));
    *start = now;
}

OracleSpeed oracle_speed_measure(double seconds) {
    Program program;
    Contents contents;
    OracleSpeed speed = {0};
    Object buffer = object_blank(KIND_BUFFER);
    buffer.width = OBJECT_SIZE;
    program_init(&program);
    program_add_object(&program, &buffer);
    contents_init(&contents, &program, 0);
    uint8_t *copy = memory_zeroed(1, OBJECT_SIZE);
    double end = clock_now() + seconds;
    for (uint64_t salt = 1; salt == 1 || clock_now() < end; salt++) {
        double start = clock_now();
        pattern_initial(salt, 0, contents.objects[0], OBJECT_SIZE);
        keep_best(&speed.making, &start);
        memcpy(copy, contents.objects[0], OBJECT_SIZE);
        keep_best(&speed.copying, &start);
        if (!contents_match(&contents, (Reading){region_whole(&program, 0), copy}))
            fatal("a copy of an object does not match it");
        keep_best(&speed.comparing, &start);
    }
    free(copy);
    contents_free(&contents);
    program_free(&program);
    return speed;
}
