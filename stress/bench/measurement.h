/* A measurement is one worker doing one kind of work while the sampler watches. Each function is
 * false if the measurement did not come to its end, and `error` then says why. */
#pragma once

#include "base/status.h"
#include "campaign/campaign.h"
#include "stress/bench/sampler.h"

typedef struct {
    const Discovery *discovery;
    KnownList *known;
    const char *out; /* campaigns keep their files in a folder under it, unless they find nothing */
    double seconds, timeout;
    uint64_t seed;
    Status status;     /* the worst that any measurement has come to */
    bool has_failed;   /* the last one, which was not just stopped */
    bool is_cut_short; /* some measurement was stopped before it had a result */
    Error error;
} BenchSession;

/* How a campaign differs from the default one of `fuzz`, or with workloads from that of `soak`. */
typedef struct {
    BridgeSet bridges;
    unsigned workloads;
    uint32_t lanes; /* or 0 */
} Measurement;

/* Its rate is of hand-offs. */
bool measure_campaign(BenchSession *session, Measurement measurement, Pace *pace);
/* Its rate is of hand-offs. */
bool measure_plain_loop(BenchSession *session, PlainLoop loop, Pace *pace);
/* Its rate is of runs, each of which starts from the program's text. */
bool measure_program(BenchSession *session, const Program *program, Pace *pace);
