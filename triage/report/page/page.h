/* Writes a campaign folder's report as one HTML page that refers to nothing outside itself. */
#pragma once

#include "triage/report/verdict/report.h"

void report_write_page(const Report *report, Text *page);
