/* Prints a dry run as driver/spelling/trace.h prints a real one, for a report that has no other. */
#include "driver/export/recorder.h"

#include "driver/spelling/trace.h"

#include <stdlib.h>

static void add_call(const Plan *plan, const Statement *statement, Text *text) {
    Place place = statement->place;
    if (!statement->is_call || !*statement->text)
        return;
    /* A thread lets go of its contexts after its last step. */
    if (place.phase == PHASE_STEPS && place.operation == NO_STEP)
        place.phase = PHASE_DRAIN;
    trace_print_place(place, plan, text);
    text_format(text, " %s\n", statement->text);
}

void dry_trace_write(Recorder *recorder, Text *text) {
    Text calls = {0};
    Indices used = {0};
    for (size_t i = 0; i < recorder->once.count; i++)
        if (recorder->once.items[i].place.phase <= PHASE_SETUP)
            add_call(recorder->plan, &recorder->once.items[i], &calls);
    for (size_t i = 0; i < recorder->run.count; i++)
        add_call(recorder->plan, &recorder->run.items[i], &calls);
    symbols_settle(&recorder->symbols, text_string(&calls), "", &used);
    symbols_resolve(&recorder->symbols, text_string(&calls), text);
    text_free(&calls);
    free(used.items);
}
