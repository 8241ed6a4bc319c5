/* An input of the gate that stands for a known bug, and what its runs say of that bug. */
#pragma once

#include "finding/input.h"
#include "finding/known.h"
#include "finding/results.h"

typedef struct {
    const KnownBug *bug;    /* of these drivers; NULL for any other input */
    const Variant *variant; /* that has the input's program, or else the first */
    bool is_listed;         /* for this version of the driver */
} Regression;

/* An input stands for the bug that has its program, or whose name its file or folder has. */
Regression regression_of(const KnownList *known, const Description *description,
                         const Input *input);
/* How many runs it must pass to count as fixed. */
uint64_t regression_runs_to_clear(Regression regression, const Program *program);
/* A new object, with the bug's `name`, its `status` and `why`. A bug that was accepted as fixed and
 * is back has the status "new". */
json_t *regression_judge(Regression regression, const Program *program, const ReplayResult *result);
/* As in "fixed: NAME: why". Nothing for NULL. */
void regression_print(const json_t *judged, Text *text);
