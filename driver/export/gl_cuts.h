/* Cuts the GL bindings, settings, context switches and error polls that the short form does
 * without. cuts.c chooses which of these apply, and in what order. */
#pragma once

#include "driver/export/cutter.h"

void gl_cut_clean_up(const Cutter *cutter);
void gl_cut_unused_state(const Cutter *cutter);
void gl_cut_settings(const Cutter *cutter);
void gl_cut_bindings_between_uploads(const Cutter *cutter);
void gl_cut_idle_switches(const Cutter *cutter);

/* These two are only for a program that has one timeline. */
void gl_cut_idle_bindings(const Cutter *cutter, bool in_steps);
void gl_cut_early_polls(const Cutter *cutter);
