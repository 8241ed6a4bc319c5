/* The exported C file that each new finding of a campaign's folder has. */
#pragma once

#include "base/dir.h"
#include "campaign/findings_db.h"

#define REPRO_FILE "repro.c"

/* The folders of the new findings; with `keeps_current`, only those whose file is missing or older
 * than their program. The caller frees them. */
Names repro_files_list_due(const char *path, bool keeps_current);
/* Has `fencepost export` write that file for each new finding that a campaign has hit, unless it is
 * current. That runs no driver, and takes milliseconds for each. */
void repro_files_write(const FindingsDb *findings_db);
