/* A mismatch's evidence.json, described in docs/findings.md. */
#pragma once

#include "oracle/explain/evidence.h"

#include <jansson.h>

#define EVIDENCE_FILE "evidence.json"

/* The file's text, which the caller frees, or NULL if there is no evidence. The finding's symptom
 * goes in, so that a reader can tell whether the file still belongs to finding.json. */
char *evidence_file_text(const Evidence *evidence, const char *symptom);
/* False if the value is not what evidence_file_text writes. */
bool evidence_from_json(json_t *value, Evidence *evidence);
