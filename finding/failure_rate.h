/* How often a program fails, what can be concluded from that, and how it is stored. */
#pragma once

#include "program/program.h"

#include <jansson.h>

/* Of every interval and bound here. */
#define RATE_CONFIDENCE 0.95

/* With no runs, it has not been measured. */
typedef struct {
    uint64_t failures, runs;
} Rate;

static inline double rate_value(Rate rate) {
    return rate.runs ? (double)rate.failures / (double)rate.runs : 0;
}

/* The ends of the exact (Clopper-Pearson) interval. */
double rate_low(Rate rate);
double rate_high(Rate rate);
/* The least rate that so many runs rule out if none fails, and the runs that this takes. */
double rate_ruled_out(uint64_t runs);
uint64_t rate_runs_to_rule_out(double rate);
/* The runs in which a failure shows 999 times in 1,000, even if the true rate is at the low end of
 * its interval. 0 if none has been seen. */
uint64_t rate_runs_to_show(Rate rate);

/* As in "1.9%", or "1 in 10000" where a percentage would be hard to read. */
void rate_print_value(double rate, Text *text);
/* As in "37 of 2000 runs: 1.9% (95% confidence: 1.3% to 2.5%)". */
void rate_print(Rate rate, Text *text);
/* A new object with `failures`, `runs`, `estimate`, `low`, `high` and `confidence`. It is the
 * `rate` of finding.json. */
json_t *rate_to_json(Rate rate);
/* Unmeasured if `value` is NULL, or no such object. */
Rate rate_from_json(const json_t *value);

/* A program keeps its rate in a note, "symptom failed in 37 of 2000 runs", which comes after the
 * finding's own. Setting it replaces an earlier one. */
void rate_annotate(Rate rate, Program *program);
Rate rate_of_program(const Program *program);
