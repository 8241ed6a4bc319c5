/* `replay --gate`: many inputs, each run briefly. Starting a worker would take longer than all of
 * an input's runs, so they share one. */
#pragma once

#include "cli/admit.h"
#include "triage/known.h"
#include "triage/reproduce.h"

/* The caller sets the first three, zeroes the rest, and in the end ends the session. */
typedef struct {
    const Admission *admission;
    const KnownList *known;
    Session session;
    size_t passed, failed, excused, skipped; /* inputs; the excused show only known bugs */
} Gate;

/* Before the first run. */
void gate_expect(Gate *gate, const Input *inputs, size_t count);
/* As `reproduce`. */
bool gate_run(Gate *gate, const Input *input, Reproduction *reproduction, Problem *problem);
/* Counts an input, which has been run or skipped. True if it has failed. */
bool gate_count(Gate *gate, const ReplayResult *result);
/* Prints the counts. */
Status gate_conclude(const Gate *gate, FILE *stream);
