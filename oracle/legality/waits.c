/* Checks signals and waits, and notes what they and finishes order. */
#include "oracle/legality/checker_internal.h"

#include "base/memory.h"

#include <string.h>

/* A signal that overtook the last wait would find the semaphore still signalled, and a wait
 * that did would take that one's signal. */
static bool require_reuse_ordered(Checker *checker, const SyncState *sync, const char *why) {
    uint8_t timeline = checker->step->timeline;
    Scope scope = SCOPE_IMPORTED;
    if (!(checker->scopes >> scope & 1U))
        scope = SCOPE_PLAIN;
    if (require_rule(checker,
                     checker->timelines[timeline].clock.seen[scope][sync->wait.timeline] >=
                         sync->wait.tick,
                     RULE_EXT_5, NEED_ORDER, sync->wait.step, why))
        return true;
    checker->violation->other_timeline = sync->wait.timeline;
    return false;
}

bool check_signal(Checker *checker) {
    const Step *step = checker->step;
    SyncState *sync = &checker->syncs[step->sync];
    const TimelineState *timeline = &checker->timelines[step->timeline];
    Stamp now = stamp_now(checker, step->timeline);
    if (!require_rule(checker, now.tick != 0, RULE_MOD_5, NEED_REMOVAL, NO_STEP,
                      "takes the event of the last command, and its queue has had none"))
        return false;
    if (actions[step->action].sync == SYNC_SEMAPHORE &&
        !(require_rule(checker, !sync->signal.tick || sync->consumed, RULE_EXT_5, NEED_REMOVAL,
                       sync->signal.step,
                       "signals a semaphore whose last signal has had no wait") &&
          require_reuse_ordered(
              checker, sync,
              "signals a semaphore again, and nothing orders it after the last wait") &&
          check_listed_signal(checker)))
        return false;
    sync->signal = now;
    sync->command = timeline->last_command;
    sync->consumed = false;
    sync->gated = checker->has_gate;
    memcpy(sync->seen, timeline->clock.seen, sizeof sync->seen);
    if (action_has(step->action, TRAIT_FLUSHES))
        note_flush(checker, step->timeline);
    return true;
}

static bool require_flush(Checker *checker, Stamp signal) {
    const Step *step = checker->step;
    SyncKind kind = actions[step->action].sync;
    TimelineState *signaller = &checker->timelines[signal.timeline];
    bool own = signal.timeline == step->timeline;
    if (!apis[signal.api].needs_flush ||
        (own && !action_has(step->action, TRAIT_BLOCKS) && kind != SYNC_NATIVE_FENCE))
        return true;
    /* clWaitForEvents flushes the event's queue; GL's flush bit only the waiting context. */
    if (action_has(step->action, TRAIT_FLUSHES) && (own || kind == SYNC_CL_EVENT))
        signaller->flushed = MAX(signaller->flushed, signal.tick);
    return require_rule(checker, signaller->flushed >= signal.tick, sync_info[kind].flush_rule,
                        NEED_FLUSH, signal.step,
                        "could hang: the signal that it waits for has not been flushed");
}

static bool admit_waiter(Checker *checker, const SyncState *sync) {
    const Step *step = checker->step;
    SyncKind kind = actions[step->action].sync;
    if (action_has(step->action, TRAIT_LINKED))
        return check_linked_wait(checker, sync);
    if (kind == SYNC_SEMAPHORE)
        return require_rule(checker, !sync->consumed, RULE_EXT_5, NEED_REMOVAL, sync->signal.step,
                            "is a second wait for one signal of a semaphore") &&
               require_reuse_ordered(
                   checker, sync, "waits for a semaphore while its last wait may still be pending");
    return require_rule(
        checker,
        sync_info[kind].any_context ||
            program_same_context(checker->program, sync->signal.timeline, step->timeline),
        RULE_MOD_5, NEED_REMOVAL, sync->signal.step,
        "waits for a fence or event of another context or share group");
}

/* The scopes in which a wait on the device counts. */
static unsigned scopes_of_wait(const Step *step, const SyncState *sync) {
    const ActionInfo *info = &actions[step->action];
    BridgeSet linked = info->sync == SYNC_CL_EVENT && info->bridges ? actions[sync->command].bridges
                                                                    : info->bridges;
    return linked ? 1U << scope_of(&(Object){.bridges = linked}) : ALL_SCOPES;
}

bool check_wait(Checker *checker) {
    const Step *step = checker->step;
    SyncState *sync = &checker->syncs[step->sync];
    if (!require_rule(checker, sync->signal.tick != 0, RULE_MOD_5, NEED_REMOVAL, NO_STEP,
                      "waits for something that has not been signalled") ||
        !admit_waiter(checker, sync) || !require_flush(checker, sync->signal))
        return false;
    TimelineState *waiter = &checker->timelines[step->timeline];
    if (action_has(step->action, TRAIT_BLOCKS)) {
        clock_learn(checker, &checker->timelines[HOST_TIMELINE].clock, sync->seen, ALL_SCOPES);
    } else if (action_has(step->action, TRAIT_NO_COMMAND)) {
        clock_learn(checker, &waiter->listed, sync->seen, scopes_of_wait(step, sync));
        waiter->has_list = true;
        waiter->link |= actions[step->action].bridges;
        waiter->link_step = actions[step->action].bridges ? checker->position : waiter->link_step;
    } else {
        clock_learn(checker, &waiter->clock, sync->seen, scopes_of_wait(step, sync));
        if (waiter->queue)
            queue_end_command(checker);
    }
    if (actions[step->action].sync != SYNC_SEMAPHORE)
        return true;
    if (sync->gated)
        rely(checker, RULE_EXT_11);
    sync->consumed = true;
    sync->wait = stamp_now(checker, step->timeline);
    return check_listed_wait(checker);
}

void note_finish(Checker *checker) {
    for (uint32_t left = step_timelines(checker->program, checker->step); left; left &= left - 1) {
        size_t i = __builtin_ctz(left);
        note_flush(checker, i);
        clock_learn(checker, &checker->timelines[HOST_TIMELINE].clock,
                    queue_whole(checker, i)->seen, ALL_SCOPES);
    }
}
