#include "runner/live_trace.h"

#include "base/memory.h"
#include "driver/spelling/trace.h"

#include <pthread.h>
#include <stdlib.h>

struct Watch {
    Dispatch *dispatch;
    Interceptor *inner;
    void *inner_context;
    const Run *runs;
    FILE *stream;
    pthread_mutex_t lock; /* of the rest, and never held during a call */
    Tracer *tracer;
    const Dispatch *unfinished; /* whose line has no end yet */
};

/* A call that another thread's interrupts ends in dots, and is printed again with its result. */
static void print(Watch *watch, const Dispatch *dispatch, const char *head, const char *tail) {
    if (watch->unfinished && watch->unfinished != dispatch)
        fputs(" ...\n", watch->stream);
    fprintf(watch->stream, "%s%s", watch->unfinished == dispatch ? "" : head, tail ? tail : "");
    fflush(watch->stream);
    watch->unfinished = tail ? NULL : dispatch;
}

static Word pass(Dispatch *dispatch, const Call *call, Word *arguments) {
    Watch *watch = dispatch->intercept_context;
    Place place = dispatch->breadcrumb->place;
    Text head = {0};
    Text tail = {0};
    /* A thread lets go of its contexts after its last step. */
    if (place.phase == PHASE_STEPS && place.operation == NO_STEP)
        place.phase = PHASE_DRAIN;
    pthread_mutex_lock(&watch->lock);
    trace_call(watch->tracer, call, arguments, place, watch->runs[place.lane].plan, &head);
    print(watch, dispatch, text_string(&head), NULL);
    pthread_mutex_unlock(&watch->lock);

    dispatch->intercept_context = watch->inner_context;
    Word result = watch->inner ? watch->inner(dispatch, call, arguments) : call->invoke(arguments);
    dispatch->intercept_context = watch;

    pthread_mutex_lock(&watch->lock);
    trace_result(watch->tracer, call, arguments, result, &tail);
    print(watch, dispatch, text_string(&head), text_string(&tail));
    pthread_mutex_unlock(&watch->lock);
    text_free(&head);
    text_free(&tail);
    return result;
}

Watch *live_trace_begin(Dispatch *dispatch, const Run *runs, FILE *stream) {
    Watch *watch = memory_uninitialized(sizeof *watch);
    *watch = (Watch){dispatch,
                     dispatch->intercept,
                     dispatch->intercept_context,
                     runs,
                     stream,
                     PTHREAD_MUTEX_INITIALIZER,
                     trace_new()};
    dispatch->intercept = pass;
    dispatch->intercept_context = watch;
    return watch;
}

void live_trace_end(Watch *watch) {
    watch->dispatch->intercept = watch->inner;
    watch->dispatch->intercept_context = watch->inner_context;
    trace_free(watch->tracer);
    free(watch);
}
