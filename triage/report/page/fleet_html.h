/* The parts of the page that tell devices and drivers apart. */
#pragma once

#include "triage/report/verdict/signoff.h"

void fleet_html_draw_signoff(Text *page, const Signoff *signoff, size_t not_tested);
/* The section that lists the devices. */
void fleet_html_draw(Text *page, const Fleet *fleet);
/* The drivers with which a finding occurs, and does not. */
void fleet_html_draw_occurrence(Text *page, const Fleet *fleet, const SavedFinding *saved);
