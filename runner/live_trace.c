#include "runner/live_trace.h"

#include "base/memory.h"
#include "driver/spelling/trace.h"

#include <pthread.h>
#include <stdlib.h>

struct Watch {
    Door *door;
    Interceptor *inner;
    void *inner_context;
    const Run *runs;
    FILE *stream;
    pthread_mutex_t lock; /* of the rest, and never held during a call */
    Tracer *tracer;
    const Door *unfinished; /* whose line has no end yet */
};

/* A call that another thread's interrupts ends in dots, and is printed again with its result. */
static void print(Watch *watch, const Door *door, const char *head, const char *tail) {
    if (watch->unfinished && watch->unfinished != door)
        fputs(" ...\n", watch->stream);
    fprintf(watch->stream, "%s%s", watch->unfinished == door ? "" : head, tail ? tail : "");
    fflush(watch->stream);
    watch->unfinished = tail ? NULL : door;
}

static Word pass(Door *door, const Call *call, Word *arguments) {
    Watch *watch = door->intercept_context;
    Place place = door->beacon->place;
    Text head = {0};
    Text tail = {0};
    /* A thread lets go of its contexts after its last step. */
    if (place.phase == PHASE_STEPS && place.operation == NO_STEP)
        place.phase = PHASE_DRAIN;
    pthread_mutex_lock(&watch->lock);
    trace_call(watch->tracer, call, arguments, place, watch->runs[place.lane].plan, &head);
    print(watch, door, text_string(&head), NULL);
    pthread_mutex_unlock(&watch->lock);

    door->intercept_context = watch->inner_context;
    Word result = watch->inner ? watch->inner(door, call, arguments) : call->invoke(arguments);
    door->intercept_context = watch;

    pthread_mutex_lock(&watch->lock);
    trace_result(watch->tracer, call, arguments, result, &tail);
    print(watch, door, text_string(&head), text_string(&tail));
    pthread_mutex_unlock(&watch->lock);
    text_free(&head);
    text_free(&tail);
    return result;
}

Watch *watch_begin(Door *door, const Run *runs, FILE *stream) {
    Watch *watch = memory_uninitialized(sizeof *watch);
    *watch = (Watch){door,       door->intercept, door->intercept_context,
                     runs,       stream,          PTHREAD_MUTEX_INITIALIZER,
                     trace_new()};
    door->intercept = pass;
    door->intercept_context = watch;
    return watch;
}

void watch_end(Watch *watch) {
    watch->door->intercept = watch->inner;
    watch->door->intercept_context = watch->inner_context;
    trace_free(watch->tracer);
    free(watch);
}
