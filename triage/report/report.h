/* The two forms of a campaign folder's report. Neither needs a driver. */
#pragma once

#include "triage/report/folder.h"

/* page.c: one HTML page that refers to nothing outside itself. */
void report_write_page(const Folder *folder, Text *page);
/* junit.c */
void report_write_junit(const Folder *folder, Text *xml);
