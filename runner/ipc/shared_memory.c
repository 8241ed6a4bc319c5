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

void shared_put_program(SharedState *ipc, const Program *program) {
    Text text = {0};
    print_program(program, &text);
    if (text.size > PROGRAM_TEXT_SIZE)
        fatal("a program takes more than %d MiB", PROGRAM_TEXT_SIZE >> 20);
    /* The old program is retired only after printing: a driver's thread that aborts on a ruined
     * heap stops us in malloc, and its crash needs a program to go with. */
    if (ipc->program_size)
        recent_programs_add(&ipc->recent, ipc->program_text, ipc->program_size);
    ipc->program_size = 0;
    memcpy(ipc->program_text, text.bytes, text.size);
    ipc->program_size = (uint32_t)text.size;
    uint64_t needed = validate_cost(program).memory;
    ipc->needed_memory = MAX(ipc->needed_memory, needed);
    text_free(&text);
}

void shared_note_unwritten(SharedState *ipc, const Error *error) {
    if (!ipc->campaign.unwritten)
        ipc->campaign.unwritten_error = *error;
    ipc->campaign.unwritten = true;
}

bool shared_get_program(const SharedState *ipc, Program *program) {
    uint32_t size = ipc->program_size;
    program_init(program);
    return size && size <= PROGRAM_TEXT_SIZE &&
           legality_parse(ipc->program_text, size, program, &(Error){0});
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
