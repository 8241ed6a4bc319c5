/* Writes the symptom and the detail of a finding whose other fields are set. */
#pragma once

#include "finding/finding.h"

void describe_mismatch(Finding *finding, const Run *run);
/* For an error, crash or hang. `call` is the one that was in progress. */
void describe_place(Finding *finding, const Plan *plan, Place place, const char *call);
void describe_startup(Finding *finding, const StartupTrial *trial);
void describe_leak(Finding *finding, const Plan *plan, uint32_t operation, const Leak *leak);
/* Adds a line to the detail. The words may be a driver's own. */
void describe_add_line(Finding *finding, const char *words);
/* For a race whose `call` and `wait_step` have been changed. */
void describe_blame_wait(Finding *finding, const Program *program);
void describe_slow_leak(Finding *finding, Workload workload, Growth growth);
void describe_soak_place(Finding *finding);
