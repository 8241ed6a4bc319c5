/* Event callbacks, which must each run once, and not before their status is reached (CL-13). */
#include "driver/cl/state.h"

#include "driver/dispatch/script.h"

#include <stdatomic.h>
#include <unistd.h>

/* In sleeps of a millisecond, so that time in which the whole process was stopped does not count.
 * The second is for a kind of callback that this process has already seen lost. */
enum { PATIENCE = 3000, SHORT_PATIENCE = 30 };

typedef struct Callback {
    cl_event next; /* a user event that it completes, or NULL */
    atomic_int calls;
    /* The status that it is for, that it got, and that its event had. */
    cl_int type, given, queried;
    Churn churn;
    bool must_fail;
} Callback;

/* A driver may call back late, so they are never freed. One is used again only after more callbacks
 * than all timelines can have pending. */
static Callback callbacks[2 * MAX_TIMELINES * MAX_PENDING_CALLBACKS];
static atomic_size_t callbacks_made;

static void CL_CALLBACK note_call(cl_event event, cl_int status, void *data) {
    Callback *callback = data;
    Breadcrumb breadcrumb = {0};
    Dispatch own = {.breadcrumb = &breadcrumb, .clean_ups = 1};
    if (!callback->calls) {
        callback->given = status;
        call_clGetEventInfo(&own, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int),
                            &callback->queried, NULL);
        if (callback->next) {
            call_clSetUserEventStatus(&own, callback->next, CL_COMPLETE);
            call_clReleaseEvent(&own, callback->next);
        }
    }
    callback->calls++;
}

void cl_add_callback(Lane *lane, const Step *step, cl_event event, cl_int type, cl_event next) {
    Dispatch *dispatch = lane->dispatch;
    ClTimeline *timeline = &lane->cl->timelines[step->timeline];
    static const char *const type_names[] = {"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED"};
    bool must_fail = step->churn >= CHURN_FAILED_EVENT_CALLBACK;
    Callback *callback = &callbacks[callbacks_made++ % COUNT_OF(callbacks)];
    *callback = (Callback){next, 0, type, .queried = CL_QUEUED, step->churn, must_fail};
    if (dispatch->script)
        script_line(dispatch, "add_callback($n, $w, $s, $s, $w);", step->timeline, (Word)event,
                    type_names[type], must_fail ? "true" : "false", (Word)next);
    else
        call_clSetEventCallback(dispatch, event, type, note_call, callback);
    if (!dispatch->failed)
        timeline->callbacks[timeline->callback_count++] = callback;
}

/* NULL if it has been right. */
static const char *await_call(Dispatch *dispatch, const Callback *callback) {
    static atomic_bool was_lost[CHURN_COUNT];
    int patience = was_lost[callback->churn] ? SHORT_PATIENCE : PATIENCE;
    for (; patience && !callback->calls; patience--) {
        dispatch->breadcrumb->progress++;
        usleep(1000);
    }
    if (!callback->calls) {
        was_lost[callback->churn] = true;
        return "a lost callback";
    }
    if (callback->calls > 1)
        return "a second callback";
    if (callback->queried > callback->type)
        return "an early callback";
    return (callback->must_fail ? callback->given < 0 : callback->given == callback->type)
               ? NULL
               : "a callback with a wrong status";
}

void cl_await_callbacks(Lane *lane, uint8_t index, size_t first) {
    Dispatch *dispatch = lane->dispatch;
    ClTimeline *timeline = &lane->cl->timelines[index];
    if (dispatch->script && timeline->callback_count > first)
        script_line(dispatch, "await_callbacks($n, $n);", index, (int)first);
    for (size_t i = first; i < timeline->callback_count && !dispatch->script && !dispatch->failed;
         i++) {
        const char *fault = await_call(dispatch, timeline->callbacks[i]);
        if (fault)
            dispatch_fail(dispatch, "clSetEventCallback", fault, NULL);
    }
    timeline->callback_count = first;
}
