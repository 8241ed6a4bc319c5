/* The two forms of a campaign folder's report. Neither needs a driver. */
#pragma once

#include "triage/report/signoff.h"

/* Everything is borrowed. */
typedef struct {
    const CampaignDir *folder;
    const Fleet *fleet;
    const json_t *not_tested;
    const Signoff *signoff; /* or NULL */
} Report;

/* page.c: one HTML page that refers to nothing outside itself. */
void report_write_page(const Report *report, Text *page);
/* junit.c */
void report_write_junit(const Report *report, Text *xml);
