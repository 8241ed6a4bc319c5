/* What the parts of repair share. Each mend_ function adds one thing that the violation asks for.
 * Private to repair. */
#pragma once

#include "base/random.h"
#include "oracle/legality/checker.h"
#include "program/capabilities.h"

typedef struct {
    Program *program;
    const Capabilities *capabilities;
    const Flavour *flavour;
    Random random;
    Violation violation;
    uint32_t round;
    bool must_end; /* it has gone on for long, so only ways that cannot be refused are used */
    bool added_withheld;
} Mender;

static inline void mender_add(Mender *mender, size_t index, Step step) {
    mender->added_withheld |= action_set_has(&mender->capabilities->withheld, step.action);
    program_insert_step(mender->program, index, step);
}

static inline Api mender_api(const Mender *mender, uint8_t timeline) {
    return mender->program->timelines[timeline].api;
}

static inline bool mender_can(const Mender *mender, Action action) {
    return capabilities_have(mender->capabilities, mender->flavour, actions[action].needs);
}

/* mend_order.c */
/* One of the API's usable actions with this verb, for these bridges or for none. Only those with
 * this kind of sync count, unless that is SYNC_NONE. ACTION_COUNT if there is none. */
Action mender_choose(Mender *mender, Api api, Verb verb, SyncKind sync, BridgeSet shared);
bool mender_new_sync(Mender *mender, SyncKind kind, uint16_t *sync);
void mend_order(Mender *mender);
void mend_flush(Mender *mender);

/* mend_ownership.c */
/* Any timeline of the same context, perhaps the one given. */
uint8_t mender_choose_sibling(Mender *mender, uint8_t timeline);
void mend_ownership(Mender *mender);

/* mend_queue.c */
/* For a violation between two commands of one queue. A signal may go from `earliest` on. */
void mend_queue(Mender *mender, size_t earliest);
/* If the queue is out of order, makes its next command from `place` on follow all the earlier. */
void mend_queue_before(Mender *mender, size_t place, uint8_t queue);

/* mend_stream.c */
void mend_stream(Mender *mender);
/* Puts decoy accesses before each `repeat` and `done`. Once they have been mended, every round
 * finds the streams in one state, and they can be removed. */
void mend_stream_blocks(Program *program);
void mend_remove_decoys(Program *program);
