/* `replay --gate`: many inputs, each run briefly. Starting a worker would take longer than all of
 * an input's runs, so they share one. */
#pragma once

#include "cli/common/preflight.h"
#include "cli/replay/regression.h"
#include "triage/reproduce.h"

/* The caller sets the first three, zeroes the rest, and calls gate_begin and in the end gate_end.
 */
typedef struct {
    const Preflight *preflight;
    KnownList *known;
    Session session;
    size_t passed, failed, excused, skipped,
        cut_short;                  /* inputs; the excused show only known bugs */
    size_t states[BUG_STATE_COUNT]; /* of the inputs that stand for known bugs */
    BridgeSet ran, unfinished;      /* of the inputs that ran, and of those that were cut short */
    json_t *failed_checks; /* failures that are no input: each a `name`, `message` and `detail` */
    json_t *not_tested;    /* what the gate's haste leaves open about inputs that passed */
} Gate;

void gate_begin(Gate *gate, const Input *inputs, size_t count);
/* As `reproduce`. */
bool gate_run(Gate *gate, const Input *input, Reproduction *reproduction, Error *error);
/* Counts an input, which has been run or skipped. True if it has failed. */
bool gate_count(Gate *gate, const Input *input, const Reproduction *reproduction);
/* What has become of the known bug that the input stands for, as regression_judge; or NULL. */
json_t *gate_judge_regression(Gate *gate, const Input *input, const Reproduction *reproduction);
/* Fails the gate for something that is no input. Every output shows it. The texts may be foreign.
 */
void gate_fail(Gate *gate, const char *name, const char *message, const char *detail);
/* After the last input: fails each bridge of --expect-bridges that none of them ran. */
void gate_check_bridges(Gate *gate);
/* Prints the failed checks, a line on what was not tested, and the counts. */
Status gate_conclude(const Gate *gate, const json_t *not_tested, FILE *stream);
void gate_end(Gate *gate);
