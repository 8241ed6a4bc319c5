/* For each start-up trial, a program that makes its calls, so that a trial that fails is a finding
 * that can be replayed and exported like any other. */
#pragma once

#include "driver/dispatch/startup_trial.h"

/* The program is legal and has a salt. The caller frees it. */
void startup_program(const StartupTrial *trial, Program *program);
