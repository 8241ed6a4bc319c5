/* The kinds of OpenCL queue and CUDA stream: their names, and what each allows. */
#pragma once

#include "program/program.h"

enum { STREAM_KIND_COUNT = QUEUE_OUT_OF_ORDER };

/* The values of a CUDA timeline's kind=, by QueueKind, and of an OpenCL timeline's order=. */
extern const char *const stream_kind_names[STREAM_KIND_COUNT];
extern const char *const queue_order_names[2];

static inline bool queue_is_out_of_order(const Program *program, size_t timeline) {
    return program->timelines[timeline].kind == QUEUE_OUT_OF_ORDER;
}

/* One of the two streams that a CUDA context has unasked, and that a special handle names. */
static inline bool queue_is_default(const Program *program, size_t timeline) {
    return program->timelines[timeline].kind == QUEUE_LEGACY ||
           program->timelines[timeline].kind == QUEUE_PER_THREAD;
}

/* Whether a step on the one timeline runs after an earlier step on the other with no more ado. */
static inline bool queue_keeps_order(const Program *program, size_t earlier, size_t later) {
    return earlier == later && !queue_is_out_of_order(program, later);
}

/* Whether one timeline makes every access, and keeps them in order with no wait. */
bool queue_orders_all_accesses(const Program *program);

/* CU-1: the streams whose earlier work this one's waits for, as a bit for each. Those are the
 * blocking streams of its context for the legacy one, and the legacy one for each of those. */
uint32_t queue_implicit_peers(const Program *program, size_t timeline);

bool queue_validate_timeline(const Program *program, size_t timeline, Error *error);
bool queue_validate_step(const Program *program, const Step *step, Error *error);
