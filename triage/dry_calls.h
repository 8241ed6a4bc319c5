/* A finding's calls from a dry run of its program, which needs no driver. As for export_program,
 * this process must have run none. */
#pragma once

#include "finding/finding.h"

#include <jansson.h>

/* As calls_from_trace gives them, with the program's names for handles, and no error codes. NULL if
 * the program is too long, or cannot be exported. */
json_t *dry_calls_list(const Program *program, const Finding *finding, Platform platform);
/* Adds to each traced call that makes an object a comment with the program's name for that. */
void dry_calls_name_objects(json_t *traced, const Program *program, const Finding *finding);
