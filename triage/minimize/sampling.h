/* The statistics of minimizing: how many runs to spend on a candidate, which stall to add, and what
 * is still the same bug. It makes its runs through a function, and so needs no driver. */
#pragma once

#include "finding/results.h"
#include "triage/minimize/minimize.h"

/* As minimize and minimize_measure. Of the options, `selection` and `interrupted` are the bench's
 * business. */
void reduce(Program *program, Finding *finding, const JobRunner *job_runner,
            const MinimizeOptions *options, Minimized *result);
void reduce_measure(const Program *program, Finding *finding, const JobRunner *job_runner,
                    const MinimizeOptions *options, Minimized *result);
