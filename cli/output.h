/* Keeps a file that a user names for output from taking the place of something that matters. */
#pragma once

#include "base/problem.h"
#include "base/status.h"

/* False for a file of a campaign's or a finding's folder; and for any program, unless the output is
 * one too. */
bool output_spares_records(const char *path, bool is_program, Problem *problem);
/* Whether file_write can put it there. The problem is only the system's reason. */
bool output_is_writable(const char *path, Problem *problem);
/* Whether two paths name one file, which need not exist yet. */
bool output_is_same(const char *a, const char *b);
/* These two are for a report, and say what is wrong on standard error. `flag` names its file. */
Status output_check_report(const char *path, const char *flag);
Status output_write_report(const char *path, const char *contents);
