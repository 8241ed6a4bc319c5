/* Makes an exported file print the names of the OpenCL, GL and EGL errors that its bug has given.
 * A table of every name would be longer than most files. Private to driver/export/. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* `ways` is that of ExportOptions. */
bool error_names_any(const char *ways);
/* Puts the names into what runtime_select has chosen. */
void error_names_insert(const char *ways, Text *helpers);
