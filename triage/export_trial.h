/* Builds an exported file with `cc`, runs it, and reads what it says. */
#pragma once

#include "driver/export/export.h"
#include "finding/finding.h"

/* How one run of a file failed. */
typedef struct {
    FindingKind kind;
    Focus focus;                /* of a probe's mismatch */
    char object[MAX_NAME_SIZE]; /* the same */
    char words[192];            /* the call and its error, or the expected bytes and those got */
} Symptom;

/* A folder of its own, with the file that was built last. */
typedef struct {
    char *folder;
    const char *devices[API_COUNT]; /* whole names, borrowed; or NULL */
} Trial;

bool export_trial_open(Trial *trial, Error *error);
bool export_trial_build(const Trial *trial, const Exported *exported, Error *error);
/* Whether it ends with the status of a bug before the deadline, and before an interrupt. */
bool export_trial_fails(const Trial *trial, uint64_t runs, double timeout, double deadline,
                        Symptom *symptom);
void export_trial_close(Trial *trial);
