#include "runner/ipc/shared_memory.h"

#include "base/memory.h"
#include "base/status.h"
#include "oracle/legality/legality.h"
#include "program/print.h"
#include "program/validate.h"

#include <string.h>

bool shared_is_over(const SharedState *ipc) {
    return ipc->stop || (ipc->request.runs && ipc->counters.programs >= ipc->request.runs);
}

static uint32_t start_of(const SharedState *ipc, uint32_t lane) {
    return lane ? ipc->batch_ends[lane - 1] : 0;
}

static void retire_batch(SharedState *ipc) {
    for (uint32_t lane = 0; lane < ipc->batch_count; lane++) {
        uint32_t start = start_of(ipc, lane);
        recent_programs_add(&ipc->recent, ipc->batch_text + start, ipc->batch_ends[lane] - start,
                            lane);
    }
    ipc->batch_count = 0;
}

static void add_program(SharedState *ipc, const Program *program, bool is_first) {
    Text text = {0};
    print_program(program, &text);
    /* The old batch is retired only after printing: a driver's thread that aborts on a ruined heap
     * stops us in malloc, and its crash needs a batch to go with. */
    if (is_first)
        retire_batch(ipc);
    uint32_t start = start_of(ipc, ipc->batch_count);
    if (text.size > BATCH_TEXT_SIZE - start)
        fatal("a batch's programs take more than %d MiB", BATCH_TEXT_SIZE >> 20);
    memcpy(ipc->batch_text + start, text.bytes, text.size);
    ipc->batch_ends[ipc->batch_count] = start + (uint32_t)text.size;
    ipc->batch_count++;
    uint64_t needed = validate_cost(program).memory;
    ipc->needed_memory = MAX(ipc->needed_memory, needed);
    text_free(&text);
}

void shared_add_program(SharedState *ipc, const Program *program) {
    add_program(ipc, program, false);
}

void shared_begin_batch(SharedState *ipc, const Program *first) {
    add_program(ipc, first, true);
}

void shared_note_unwritten(SharedState *ipc, const Error *error) {
    if (!ipc->campaign.unwritten)
        ipc->campaign.unwritten_error = *error;
    ipc->campaign.unwritten = true;
}

bool shared_get_program(const SharedState *ipc, uint32_t lane, Program *program) {
    program_init(program);
    if (lane >= MIN(ipc->batch_count, MAX_LANES))
        return false;
    uint32_t start = start_of(ipc, lane);
    uint32_t end = ipc->batch_ends[lane];
    Error error;
    return start < end && end <= BATCH_TEXT_SIZE &&
           legality_parse(ipc->batch_text + start, end - start, program, &error);
}

const Breadcrumb *shared_breadcrumb(const SharedState *ipc) {
    const Breadcrumb *chosen = &ipc->breadcrumb;
    for (size_t i = 0; i < MAX_THREADS - 1 && !chosen->crashed; i++) {
        const Breadcrumb *other = &ipc->thread_breadcrumbs[i];
        /* The earliest step that is stuck may be what the others are waiting for. */
        bool earlier = !chosen->in_call || other->place.operation < chosen->place.operation;
        if (other->crashed || (other->in_call && earlier && !ipc->breadcrumb.crashed_elsewhere))
            chosen = other;
    }
    return chosen;
}
