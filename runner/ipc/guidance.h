/* What guides one worker's generator: the user's filter, and the triggers of the bugs that are
 * known or have been learnt. It is plain data in the shared state, so it outlives the worker. */
#pragma once

#include "generator/filter/sweep.h"
#include "runner/ipc/filter_options.h"

typedef struct {
    FilterOptions filter_options; /* the supervisor sets it before the worker first starts */
    Terms kept_out;               /* and this, at any time: see kept_out.h */
    bool origin_has_run;
    _Atomic uint64_t edition; /* of the next two; odd while the supervisor writes them */
    Triggers triggers;
    size_t cheap_count;       /* of the last of them: see known_list_triggers */
    _Atomic bool watches;     /* there is time for programs that keep a cheap one */
    _Atomic bool has_backlog; /* several findings wait for their triggers */
    uint8_t swept[SWEEP_SIZE];
} Guidance;

void guidance_post(Guidance *guidance, const Triggers *triggers, size_t cheap_count);
/* For the worker: what to cure its next program of. The result lasts until the next call. A trigger
 * that the origin has is the one that the user is after. `origin` may be NULL, and so may `random`,
 * which then never leaves a trigger in to keep watch on it. */
const Triggers *guidance_avoided(const Guidance *guidance, const Program *origin, Random *random);
