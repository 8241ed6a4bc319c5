#include "runner/live_trace.h"

#include "base/memory.h"
#include "driver/spelling/trace.h"

#include <pthread.h>
#include <stdlib.h>

struct LiveTrace {
    Dispatch *dispatch;
    Interceptor *inner;
    void *inner_context;
    const Plan *plan;
    FILE *stream;
    pthread_mutex_t lock; /* of the rest, and never held during a call */
    Tracer *tracer;
    const Dispatch *unfinished; /* whose line has no end yet */
};

/* A call that another thread's interrupts ends in dots, and is printed again with its result. */
static void print(LiveTrace *trace, const Dispatch *dispatch, const char *head, const char *tail) {
    if (trace->unfinished && trace->unfinished != dispatch)
        fputs(" ...\n", trace->stream);
    fprintf(trace->stream, "%s%s", trace->unfinished == dispatch ? "" : head, tail ? tail : "");
    fflush(trace->stream);
    trace->unfinished = tail ? NULL : dispatch;
}

static Word pass(Dispatch *dispatch, const Call *call, Word *arguments) {
    LiveTrace *trace = dispatch->intercept_context;
    Place place = dispatch->breadcrumb->place;
    Text head = {0};
    Text tail = {0};
    /* A thread lets go of its contexts after its last step. */
    if (place.phase == PHASE_STEPS && place.operation == NO_STEP)
        place.phase = PHASE_DRAIN;
    pthread_mutex_lock(&trace->lock);
    trace_call(trace->tracer, call, arguments, place, trace->plan, &head);
    print(trace, dispatch, text_string(&head), NULL);
    pthread_mutex_unlock(&trace->lock);

    dispatch->intercept_context = trace->inner_context;
    Word result = trace->inner ? trace->inner(dispatch, call, arguments) : call->invoke(arguments);
    dispatch->intercept_context = trace;

    pthread_mutex_lock(&trace->lock);
    trace_result(trace->tracer, call, arguments, result, &tail);
    print(trace, dispatch, text_string(&head), text_string(&tail));
    pthread_mutex_unlock(&trace->lock);
    text_free(&head);
    text_free(&tail);
    return result;
}

LiveTrace *live_trace_begin(Dispatch *dispatch, const Plan *plan, FILE *stream) {
    LiveTrace *trace = memory_uninitialized(sizeof *trace);
    *trace = (LiveTrace){dispatch,
                         dispatch->intercept,
                         dispatch->intercept_context,
                         plan,
                         stream,
                         PTHREAD_MUTEX_INITIALIZER,
                         trace_new()};
    dispatch->intercept = pass;
    dispatch->intercept_context = trace;
    return trace;
}

void live_trace_end(LiveTrace *trace) {
    trace->dispatch->intercept = trace->inner;
    trace->dispatch->intercept_context = trace->inner_context;
    trace_free(trace->tracer);
    free(trace);
}
