/* What guides one worker's generator: the user's aim, and what has been learnt from the campaign's
 * findings. It is plain data in the shared state, so it outlives the worker. */
#pragma once

#include "finding/finding.h"
#include "generator/filter/steering.h"
#include "runner/ipc/filter_options.h"

#include <jansson.h>

enum { POSTED_HITS = 64 };

typedef struct {
    FilterOptions filter_options; /* the supervisor sets it before the worker first starts */
    Terms known;                  /* and this: what the known lists say to avoid */
    Terms kept_out;               /* and this, at any time: see kept_out.h */
    bool origin_has_run;
    /* The supervisor posts hits here, and the worker takes them into its steering. */
    _Atomic uint64_t posted;
    uint64_t taken;
    Hit hits[POSTED_HITS];
    Steering steering;
} Guidance;

/* For the supervisor, which tells every worker of each hit. `bug` is the finding's id, `program` is
 * the one that failed, and `restarts` says that it cost a worker. */
Hit guidance_describe_hit(const char *bug, const Finding *finding, const Program *program,
                          bool restarts);
void guidance_post(Guidance *guidance, const Hit *hit);
/* What has been avoided: an array for summary.json, and entries for a list of untested.h. */
json_t *guidance_json(const Guidance *guidance);
void guidance_list_untested(const Guidance *guidance, json_t *untested);

/* For the worker. Takes in the hits that were posted, and says whether there were any. */
bool guidance_catch_up(Guidance *guidance);
/* What to avoid now. A bug that the origin would set off is the one that the user is after. */
void guidance_avoided(Guidance *guidance, const Plan *origin, Random *random, Terms *avoided);
