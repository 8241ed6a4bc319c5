/* Writes a campaign folder's report as JUnit XML. */
#pragma once

#include "triage/report/verdict/report.h"

void report_write_junit(const Report *report, Text *xml);
