/* Chooses the cuts of an exported file (driver/export/export.h): by what is known of its bug, or by
 * building and running it. */
#pragma once

#include "finding/failure_rate.h"
#include "triage/export_trial.h"

/* The cuts that cannot hide a bug which fails in this way. `ways` has signatures or patterns of
 * them, with spaces between; it is empty if nothing is known. `needs_salt` unless other data is
 * known to do. */
unsigned export_cuts_without_trial(const Program *program, const char *ways, bool needs_salt);

/* Whether the bug is in what a driver answers to an invalid call. */
bool export_is_of_invalid_call(const char *ways);

typedef struct {
    const Program *program;
    const Finding *bug;             /* whose kind counts if it has a signature */
    Rate rate;                      /* of the program here */
    const char *devices[API_COUNT]; /* whole names, or NULL */
} CutRequest;

/* Changes the form, cuts and focus of `options` to the shortest that fails here as the program
 * does, which may be the full form. `symptom` is how that fails. If no form does, or none can be
 * tried, it changes nothing and says why. */
bool export_cuts_by_trial(const CutRequest *request, ExportOptions *options, Symptom *symptom,
                          Error *error);
