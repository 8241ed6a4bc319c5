/* The programs that reached new code in an instrumented driver, for as long as that code has seldom
 * run. libFuzzer keeps them too, but among thousands that the model's features earned, where each
 * would hardly get a turn. There is one frontier in a process, for one thread. */
#pragma once

#include "fuzzers/driver_coverage.h"
#include "generator/filter/filter.h"

/* Keeps a copy, unless the program is too large to edit. */
void rare_edges_add(const Program *program, const Edges *edges);
/* Call after each run, with its program if it passed, and otherwise NULL. It takes
 * the place of a longer one whose edges it took too, so that edits fall on the steps that matter.
 */
void rare_edges_note_run(const Program *program);
bool rare_edges_is_open(void);
/* A Proposer with no context, which makes small edits to the one whose edges have run least. The
 * frontier must be open. */
bool rare_edges_breed(void *context, const Attempt *attempt, Program *program);
