/* The opening comment of an exported file: what a driver's engineer reads first. */
#pragma once

#include "finding/failure_rate.h"
#include "finding/finding.h"

/* Everything is borrowed. */
typedef struct {
    const Program *program; /* whose notes have the drivers and the symptom, if they are known */
    const char *detail;     /* of its finding, or empty */
    bool has_bug;
    Rate rate;
    uint64_t runs;
    double seconds; /* after which the loop ends early, or 0 */
    double timeout;
    uint64_t memory_limit; /* in MiB, or 0 */
    const char *file;      /* its name, without a folder */
    const char *flags;
    /* For the short form. Each may be empty. */
    const char *title;
    const char *outcome;       /* what the file itself was seen to print, in place of `detail` */
    const char *listed_driver; /* for a program whose notes have none */
} ExportHeader;

void export_header_write(const ExportHeader *note, Text *text);
void export_header_write_short(const ExportHeader *note, Text *text);
