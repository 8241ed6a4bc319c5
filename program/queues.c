#include "program/queues.h"

#include "program/print.h"

const char *const stream_kind_names[STREAM_KIND_COUNT] = {"non-blocking", "blocking", "priority",
                                                          "legacy", "per-thread"};
const char *const queue_order_names[2] = {"issue", "any"};

static bool is_blocking(QueueKind kind) {
    return kind == QUEUE_BLOCKING || kind == QUEUE_PER_THREAD;
}

uint32_t queue_implicit_peers(const Program *program, size_t timeline) {
    QueueKind kind = program->timelines[timeline].kind;
    uint32_t peers = 0;
    if (kind != QUEUE_LEGACY && !is_blocking(kind))
        return 0;
    for (size_t i = 0; i < program->timeline_count; i++) {
        QueueKind other = program->timelines[i].kind;
        if (program_same_context(program, i, timeline) &&
            (kind == QUEUE_LEGACY ? is_blocking(other) : other == QUEUE_LEGACY))
            peers |= 1U << i;
    }
    return peers;
}

/* The EGLStream calls take a pointer to a stream, and nothing says that it may hold a special
 * handle. Maps and semaphores take the handle itself, as all ordinary calls do. */
static bool refuse_frames(const Program *program, size_t timeline, uint32_t line, Error *error) {
    return error_set(error, line, "%s has kind=%s, and only a created stream can pass frames on",
                     timeline_name(program, (uint8_t)timeline).text,
                     stream_kind_names[program->timelines[timeline].kind]);
}

bool queue_validate_timeline(const Program *program, size_t timeline, Error *error) {
    const Timeline *declared = &program->timelines[timeline];
    if (!queue_is_default(program, timeline))
        return true;
    for (size_t i = 0; i < program->timeline_count; i++)
        if (i != timeline && program->timelines[i].kind == declared->kind &&
            program_same_context(program, i, timeline))
            return error_set(error, program->timelines[i].line,
                             "a context has one %s stream, and %s is that already",
                             stream_kind_names[declared->kind],
                             timeline_name(program, (uint8_t)timeline).text);
    for (size_t i = 0; i < program->stream_count; i++)
        if (program->streams[i].producer == timeline || program->streams[i].consumer == timeline)
            return refuse_frames(program, timeline, program->streams[i].line, error);
    return true;
}

bool queue_validate_step(const Program *program, const Step *step, Error *error) {
    if (queue_is_default(program, step->timeline) && action_is_for(step->action, SHARING_FRAMES))
        return refuse_frames(program, step->timeline, step->line, error);
    return program->timelines[step->timeline].kind != QUEUE_PER_THREAD || !step->thread ||
           error_set(error, step->line,
                     "%s has kind=per-thread, which on another thread than 0 is another stream",
                     timeline_name(program, step->timeline).text);
}

bool queue_orders_all_accesses(const Program *program) {
    const Step *first = NULL;
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++) {
        if (!action_is_access(step->action) && !action_transfers_ownership(step->action))
            continue;
        first = first ? first : step;
        if (!queue_keeps_order(program, first->timeline, step->timeline) ||
            action_skips_gl_order(step->action))
            return false;
    }
    return true;
}
