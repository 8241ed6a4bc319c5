/* Turns leak measurement on in a finished program. */
#pragma once

#include "program/program.h"

/* A program that does not leak then runs eleven times, and alone. */
enum { MEASURED_ONE_IN = 128 };

/* Does nothing to a program that would take too long. */
void leaks_enable(Program *program);
