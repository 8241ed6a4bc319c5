/* What the parts of repair share. Each repair_ function adds one thing that the violation asks for.
 * Private to repair. */
#pragma once

#include "base/random.h"
#include "oracle/legality/checker.h"
#include "program/capabilities.h"

typedef struct {
    Program *program;
    const Capabilities *capabilities;
    const GlConfig *gl_config;
    Random random;
    Violation violation;
    uint32_t round;
    bool must_end; /* it has gone on for long, so only ways that cannot be refused are used */
    bool added_withheld;
} Repairer;

static inline void repairer_add(Repairer *repairer, size_t index, Step step) {
    repairer->added_withheld |= action_set_has(&repairer->capabilities->withheld, step.action);
    program_insert_step(repairer->program, index, step);
}

static inline Api repairer_api(const Repairer *repairer, uint8_t timeline) {
    return repairer->program->timelines[timeline].api;
}

static inline bool repairer_can(const Repairer *repairer, Action action) {
    return capabilities_have(repairer->capabilities, repairer->gl_config, actions[action].needs);
}

/* order.c */
/* One of the API's usable actions with this verb, for these bridges or for none. Only those with
 * this kind of sync count, unless that is SYNC_NONE. ACTION_COUNT if there is none. */
Action repairer_choose(Repairer *repairer, Api api, Verb verb, SyncKind sync, BridgeSet shared);
bool repairer_new_sync(Repairer *repairer, SyncKind kind, uint16_t *sync);
void repair_order(Repairer *repairer);
void repair_flush(Repairer *repairer);

/* ownership.c */
/* Any timeline of the same context, perhaps the one given. */
uint8_t repairer_choose_sibling(Repairer *repairer, uint8_t timeline);
void repair_ownership(Repairer *repairer);

/* queue.c */
/* For a violation between two commands of one queue. A signal may go from `earliest` on. */
void repair_queue(Repairer *repairer, size_t earliest);
/* If the queue is out of order, makes its next command from `place` on follow all the earlier. */
void repair_queue_before(Repairer *repairer, size_t place, uint8_t queue);

/* egl_stream.c */
void repair_stream(Repairer *repairer);
/* Puts decoy accesses before each `repeat` and `done`. Once they have been repaired, every round
 * finds the streams in one state, and they can be removed. */
void repair_stream_blocks(Program *program);
void repair_remove_decoys(Program *program);
