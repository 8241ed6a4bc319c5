/* Learns the trigger of a minimized program: it changes one thing at a time, and sees whether the
 * program still fails in the same way. It knows nothing of how programs run. */
#pragma once

#include "finding/known.h"
#include "finding/results.h"
#include "triage/trigger/workaround.h"

typedef LIST(Program) Programs;

/* It is all borrowed. */
typedef struct {
    JobRunner runner;
    const Capabilities *capabilities;
    const Triggers *avoided; /* other bugs', which no experiment is to set off; or NULL */
    double rate;             /* at which the program fails */
    double seconds;
} GeneralizeOptions;

typedef struct {
    Variant variant;
    char extent[160]; /* the kinds of thing that do not matter, with spaces between them */
    Programs leads; /* that failed in the experiments, and that the trigger does not account for */
    Workarounds workarounds;
    json_t *calls; /* as calls_from_trace gives them, if the caller has added them */
} Lesson;

/* The program has its salt, and `finding` is its failure. If one wait proves to be what is lost,
 * the finding is changed to name it. */
void generalize(const Program *program, Finding *finding, const GeneralizeOptions *options,
                Lesson *lesson);
void lesson_free(Lesson *lesson);
