#include "driver/dispatch/dispatch.h"

#include "base/memory.h"
#include "driver/dispatch/call_counts.h"
#include "driver/dispatch/script.h"

#include <stdio.h>
#include <string.h>

void door_move(Door *door, Phase phase, uint32_t lane, uint32_t operation) {
    door->beacon->place = (Place){phase, lane, operation};
    atomic_store_explicit(&door->beacon->busy, phase != PHASE_IDLE, memory_order_relaxed);
}

void door_fail(Door *door, const char *call, const char *error, const char *detail) {
    /* A rehearsal has no answers to judge. */
    if (door->failed || door->script)
        return;
    Failure *failure = &door->failure;
    door->failed = true;
    failure->place = door->beacon->place;
    failure->was_let_in = failure->is_from_driver = false;
    snprintf(failure->call, sizeof failure->call, "%s", call);
    snprintf(failure->error, sizeof failure->error, "%s", error);
    snprintf(failure->detail, sizeof failure->detail, "%s", detail ? detail : "");
}

void door_fail_in_driver(Door *door, const char *call, const char *error, const char *detail) {
    bool is_first = !door->failed;
    door_fail(door, call, error, detail);
    door->failure.is_from_driver |= is_first;
}

void door_begin_clean_up(Door *door) {
    door->clean_ups++;
}

void door_end_clean_up(Door *door) {
    door->clean_ups--;
}

bool door_recover(Door *door) {
    bool failed = door->failed;
    door->failed = false;
    return failed;
}

static const char *find_error(const Door *door, const Call *call, const Word *arguments,
                              Word result) {
    int code = 0;
    switch (call->failing) {
    case FAILS_SILENTLY:
        return NULL;
    case FAILS_GL_ERROR:
        return door->strict || door->refusal ? call->error(call->failing, 0) : NULL;
    case FAILS_ZERO:
    case FAILS_EGL_ERROR: {
        if (result)
            return NULL;
        const char *error = call->error(call->failing, 0);
        return error ? error : "no result";
    }
    case FAILS_STATUS:
        code = (int)result;
        break;
    case FAILS_LAST:
        code = *(const int *)arguments[call->count - 1];
        break;
    }
    return code ? call->error(call->failing, code) : NULL;
}

static void record(Door *door, const Call *call, const Word *arguments, Word result) {
    Record *record = door->record;
    RESERVE(record->passages, record->capacity, record->count + 1);
    Passage *passage = &record->passages[record->count++];
    *passage = (Passage){
        .call = call, .place = door->beacon->place, .result = result, .is_invalid = door->refusal};
    memcpy(passage->arguments, arguments, call->count * sizeof(Word));
}

static void judge_refusal(Door *door, const Call *call, const char *error) {
    const Refusal *refusal = door->refusal;
    char cause[sizeof door->failure.error];
    char detail[sizeof door->failure.detail];
    if (error && strcmp(error, refusal->error) == 0)
        return;
    snprintf(cause, sizeof cause, "%s for %s", error ? error : "no error", refusal->kind);
    snprintf(detail, sizeof detail, "The call with %s=%s must give %s.", refusal->option,
             refusal->kind, refusal->error);
    door_fail(door, call->name, cause, detail);
    /* OpenCL may have enqueued it, and a command that fails can ruin its queue. */
    door->failure.was_let_in = !error || strncmp(call->name, "cl", 2) == 0;
}

Word door_pass(Door *door, const Call *call, Word *arguments) {
    Word result = 0;
    if (door->failed && !door->clean_ups)
        return 0;
    if (door->detour && door->detour->take(door, call, arguments, &result))
        return result;
    if (door->script)
        return door->script->call(door, call, arguments);
    Beacon *beacon = door->beacon;
    memcpy(beacon->call, call->name, sizeof beacon->call);
    beacon->in_call = true;
    /* A call that start-up only tries, and the driver lacks, has not been tested. */
    bool is_trial = beacon->place.phase == PHASE_OPEN;
    if (!is_trial)
        call_counts_add(call);
    atomic_store_explicit(&beacon->progress,
                          atomic_load_explicit(&beacon->progress, memory_order_relaxed) + 1,
                          memory_order_relaxed);
    result = door->intercept ? door->intercept(door, call, arguments) : call->invoke(arguments);
    const char *error = find_error(door, call, arguments, result);
    beacon->in_call = false;
    if (is_trial && !error)
        call_counts_add(call);
    if (door->record)
        record(door, call, arguments, result);
    if (door->refusal)
        judge_refusal(door, call, error);
    else if (error)
        door_fail_in_driver(door, call->name, error, NULL);
    return result;
}

void door_pass_invalid(Door *door, const Call *call, Word *arguments, const Refusal *refusal) {
    door->refusal = refusal;
    door_pass(door, call, arguments);
    door->refusal = NULL;
}
