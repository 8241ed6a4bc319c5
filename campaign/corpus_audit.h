/* Finds the corpus files that a campaign cannot run, which libFuzzer passes over without a word. It
 * reads them a few at a time, so that a large corpus does not hold the campaign up. */
#pragma once

#include "base/dir.h"
#include "program/capabilities.h"

#include <jansson.h>

/* Empty when zeroed. It owns its strings until corpus_audit_free. */
typedef struct {
    char *folder;
    Names files;
    size_t next;
    Names illegal; /* each as "FILE:LINE: cause" */
    size_t unable; /* legal programs that need what the campaign lacks */
    Error first_need;
} CorpusAudit;

void corpus_audit_begin(CorpusAudit *audit, const char *out);
/* Goes on for about that long, or until it has read all. */
void corpus_audit_advance(CorpusAudit *audit, const Capabilities *capabilities, double seconds);
/* Adds to a list of untested.h. */
void corpus_audit_list(const CorpusAudit *audit, json_t *list);
/* Lines for a terminal, if any file is not a legal program. */
void corpus_audit_print(const CorpusAudit *audit, Text *text);
void corpus_audit_free(CorpusAudit *audit);
