/* A fuzzing worker's side of libFuzzer's loop: what becomes of each input, and what kind of program
 * the mutator makes next. */
#pragma once

#include "runner/ipc/shared_memory.h"
#include "runner/runner.h"

/* Sets libFuzzer's arguments, and runs what a killed campaign had in flight. */
void fuzz_begin(SharedState *shared, Runner *runner, TestCaseRunner *run, int *argc, char ***argv);
/* For each input that libFuzzer gives. */
void fuzz_take_input(const uint8_t *data, size_t size);
/* For a finding of the program in flight. */
void fuzz_note_finding(const Finding *finding, bool is_known);
