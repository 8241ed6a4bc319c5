#include "runner/ipc/shared_memory.h"

#include "base/memory.h"
#include "base/status.h"
#include "oracle/legality/legality.h"
#include "program/print.h"
#include "program/validate.h"

#include <string.h>

bool exchange_is_over(const Exchange *exchange) {
    return exchange->stop ||
           (exchange->request.runs && exchange->tally.programs >= exchange->request.runs);
}

static uint32_t start_of(const Exchange *exchange, uint32_t lane) {
    return lane ? exchange->batch_ends[lane - 1] : 0;
}

static void retire_batch(Exchange *exchange) {
    for (uint32_t lane = 0; lane < exchange->batch_count; lane++) {
        uint32_t start = start_of(exchange, lane);
        past_add(&exchange->past, exchange->batch_text + start, exchange->batch_ends[lane] - start,
                 lane);
    }
    exchange->batch_count = 0;
}

static void add_program(Exchange *exchange, const Program *program, bool is_first) {
    Text text = {0};
    print_program(program, &text);
    /* Not before: a driver's thread that aborts on a ruined heap stops us in malloc, and its crash
     * needs a batch to go with. */
    if (is_first)
        retire_batch(exchange);
    uint32_t start = start_of(exchange, exchange->batch_count);
    if (text.size > BATCH_TEXT_SIZE - start)
        fatal("a batch's programs take more than %d MiB", BATCH_TEXT_SIZE >> 20);
    memcpy(exchange->batch_text + start, text.bytes, text.size);
    exchange->batch_ends[exchange->batch_count] = start + (uint32_t)text.size;
    exchange->batch_count++;
    uint64_t needed = validate_cost(program).memory;
    exchange->needed_memory = MAX(exchange->needed_memory, needed);
    text_free(&text);
}

void exchange_add_program(Exchange *exchange, const Program *program) {
    add_program(exchange, program, false);
}

void exchange_begin_batch(Exchange *exchange, const Program *first) {
    add_program(exchange, first, true);
}

void exchange_note_unwritten(Exchange *exchange, const Problem *problem) {
    if (!exchange->unwritten)
        exchange->unwritten_problem = *problem;
    exchange->unwritten = true;
}

bool exchange_get_program(const Exchange *exchange, uint32_t lane, Program *program) {
    program_init(program);
    if (lane >= MIN(exchange->batch_count, MAX_LANES))
        return false;
    uint32_t start = start_of(exchange, lane);
    uint32_t end = exchange->batch_ends[lane];
    Problem problem;
    return start < end && end <= BATCH_TEXT_SIZE &&
           legality_parse(exchange->batch_text + start, end - start, program, &problem);
}

const Beacon *exchange_beacon(const Exchange *exchange) {
    const Beacon *chosen = &exchange->beacon;
    for (size_t i = 0; i < MAX_THREADS - 1 && !chosen->struck; i++) {
        const Beacon *other = &exchange->thread_beacons[i];
        /* The earliest step that is stuck may be what the others are waiting for. */
        bool earlier = !chosen->in_call || other->place.operation < chosen->place.operation;
        if (other->struck || (other->in_call && earlier && !exchange->beacon.struck_elsewhere))
            chosen = other;
    }
    return chosen;
}
