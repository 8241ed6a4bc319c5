/* What the commands that read a campaign's folder share. */
#pragma once

#include "base/status.h"
#include "triage/report/campaign_dir.h"

#include <stdio.h>

/* The path less any slashes at its end. The caller frees it. */
char *folder_without_slashes(const char *path);
/* As campaign_dir_load, and says what is wrong on standard error. */
Status folder_open(const char *path, CampaignDir *folder);
void folder_warn_of_gaps(const char *place, const Gaps *gaps);
/* Prints text from a folder's files, which may hold anything, as one plain line. */
void folder_print_line(FILE *stream, const char *indent, const char *foreign);
/* Adds a path to a command that is printed for the user to run. */
void folder_add_shell_word(Text *text, const char *word);
