#include "driver/dispatch/dispatch.h"

#include "base/memory.h"
#include "driver/dispatch/call_counts.h"
#include "driver/dispatch/script.h"

#include <stdio.h>
#include <string.h>

void dispatch_move(Dispatch *dispatch, Phase phase, uint32_t operation) {
    dispatch->breadcrumb->place = (Place){phase, operation};
    atomic_store_explicit(&dispatch->breadcrumb->busy, phase != PHASE_IDLE, memory_order_relaxed);
}

void dispatch_fail(Dispatch *dispatch, const char *call, const char *error, const char *detail) {
    /* A dry run has no results to check. */
    if (dispatch->failed || dispatch->script)
        return;
    Failure *failure = &dispatch->failure;
    dispatch->failed = true;
    failure->place = dispatch->breadcrumb->place;
    failure->accepted_invalid = failure->is_from_driver = false;
    snprintf(failure->call, sizeof failure->call, "%s", call);
    snprintf(failure->error, sizeof failure->error, "%s", error);
    snprintf(failure->detail, sizeof failure->detail, "%s", detail ? detail : "");
}

void dispatch_fail_in_driver(Dispatch *dispatch, const char *call, const char *error,
                             const char *detail) {
    bool is_first = !dispatch->failed;
    dispatch_fail(dispatch, call, error, detail);
    dispatch->failure.is_from_driver |= is_first;
}

void dispatch_begin_clean_up(Dispatch *dispatch) {
    dispatch->clean_ups++;
}

void dispatch_end_clean_up(Dispatch *dispatch) {
    dispatch->clean_ups--;
}

bool dispatch_recover(Dispatch *dispatch) {
    bool failed = dispatch->failed;
    dispatch->failed = false;
    return failed;
}

static const char *find_error(const Dispatch *dispatch, const Call *call, const Word *arguments,
                              Word result) {
    int code = 0;
    switch (call->failing) {
    case FAILS_SILENTLY:
        return NULL;
    case FAILS_GL_ERROR:
        return dispatch->strict || dispatch->refusal ? call->error(call, 0) : NULL;
    case FAILS_ZERO:
    case FAILS_EGL_ERROR: {
        if (result)
            return NULL;
        const char *error = call->error(call, 0);
        return error ? error : "no result";
    }
    case FAILS_STATUS:
        code = (int)result;
        break;
    case FAILS_LAST:
        code = *(const int *)arguments[call->count - 1];
        break;
    }
    return code ? call->error(call, code) : NULL;
}

static void record(Dispatch *dispatch, const Call *call, const Word *arguments, Word result) {
    Record *record = dispatch->record;
    RESERVE(record->call_records, record->capacity, record->count + 1);
    CallRecord *call_record = &record->call_records[record->count++];
    *call_record = (CallRecord){.call = call,
                                .place = dispatch->breadcrumb->place,
                                .result = result,
                                .is_invalid = dispatch->refusal};
    memcpy(call_record->arguments, arguments, call->count * sizeof(Word));
}

static void check_refusal(Dispatch *dispatch, const Call *call, const char *error) {
    const Refusal *refusal = dispatch->refusal;
    char cause[sizeof dispatch->failure.error];
    char detail[sizeof dispatch->failure.detail];
    if (error && strcmp(error, refusal->error) == 0)
        return;
    snprintf(cause, sizeof cause, "%s for %s", error ? error : "no error", refusal->kind);
    snprintf(detail, sizeof detail, "The call with %s=%s must give %s.", refusal->option,
             refusal->kind, refusal->error);
    dispatch_fail(dispatch, call->name, cause, detail);
    /* OpenCL may have enqueued it, and a command that fails can ruin its queue. */
    dispatch->failure.accepted_invalid = !error || call_api(call) == API_CL;
}

Word dispatch_pass(Dispatch *dispatch, const Call *call, Word *arguments) {
    Word result = 0;
    if (dispatch->failed && !dispatch->clean_ups)
        return 0;
    if (dispatch->filter && dispatch->filter->take(dispatch, call, arguments, &result))
        return result;
    if (dispatch->script)
        return dispatch->script->call(dispatch, call, arguments);
    Breadcrumb *breadcrumb = dispatch->breadcrumb;
    memcpy(breadcrumb->call, call->name, sizeof breadcrumb->call);
    breadcrumb->in_call = true;
    /* A call that start-up only tries, and the driver lacks, has not been tested. */
    bool is_trial = breadcrumb->place.phase == PHASE_OPEN;
    if (!is_trial)
        call_counts_add(call);
    atomic_store_explicit(&breadcrumb->progress,
                          atomic_load_explicit(&breadcrumb->progress, memory_order_relaxed) + 1,
                          memory_order_relaxed);
    result = dispatch->intercept ? dispatch->intercept(dispatch, call, arguments)
                                 : call->invoke(arguments);
    const char *error = find_error(dispatch, call, arguments, result);
    breadcrumb->in_call = false;
    if (is_trial && !error)
        call_counts_add(call);
    if (dispatch->record)
        record(dispatch, call, arguments, result);
    if (dispatch->refusal)
        check_refusal(dispatch, call, error);
    else if (error)
        dispatch_fail_in_driver(dispatch, call->name, error, NULL);
    return result;
}

void dispatch_pass_invalid(Dispatch *dispatch, const Call *call, Word *arguments,
                           const Refusal *refusal) {
    dispatch->refusal = refusal;
    dispatch_pass(dispatch, call, arguments);
    dispatch->refusal = NULL;
}
