/* The JSON forms of findings and drivers. Each function returns a new reference. */
#pragma once

#include "finding/known.h"

#include <jansson.h>

enum { JSON_FORMAT = 1 };

/* A file as an editor may have saved it. NULL if it is damaged; `error` may be NULL. */
json_t *json_from_saved(const Text *text, json_error_t *error);
/* Text that need not be UTF-8, such as a file's name. */
json_t *json_from_foreign(const char *string);
json_t *json_from_device(const DeviceInfo *device);
json_t *json_from_drivers(const Description *description);
/* The other way round. Of the capabilities, it gives only which APIs are usable. */
void json_to_drivers(const json_t *drivers, Description *description);
/* `known` may be NULL. */
json_t *json_from_finding(const Finding *finding, const KnownBug *known, uint64_t hits);
/* The other way round, for the signature and its parts, the symptom, the API and the steps. */
void json_to_finding(const json_t *value, Finding *finding);
/* The name of the file of a bug's variant, in its finding's folder. */
#define VARIANT_FILE "variant-%zu.fp"
/* Adds to a finding what is known of its bug. `extent` is words with spaces between, or NULL. */
void json_update_from_bug(json_t *value, const KnownBug *bug, const char *extent);

/* Takes the reference over, and returns indented text that ends in a newline. The caller frees it.
 */
char *json_take_text(json_t *value);
/* The same, onto standard output. */
void json_print(json_t *value);
