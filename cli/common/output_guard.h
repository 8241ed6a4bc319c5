/* Keeps a file that a user names for output from taking the place of something that matters. */
#pragma once

#include "base/error.h"
#include "base/status.h"

typedef enum {
    OUTPUT_EXPORT,  /* may replace no program, and no file of a campaign's or a finding's folder */
    OUTPUT_LIST,    /* the same, and standard output is -o - */
    OUTPUT_PROGRAM, /* may replace a program elsewhere */
    OUTPUT_RECORD,  /* is itself such a file */
} OutputKind;

/* Whether -o names standard output. */
bool output_is_standard(const char *path);
/* Whether file_write can put it there, and may. `command` was given the file `input`. */
bool output_can_write(const char *path, OutputKind kind, const char *command, const char *input,
                      Error *error);
/* Whether two paths name one file, which need not exist yet. */
bool output_is_same(const char *a, const char *b);
/* These two are for a report, and say what is wrong on standard error. `flag` names its file. */
Status output_check_report(const char *path, const char *flag);
Status output_write_report(const char *path, const char *contents);
