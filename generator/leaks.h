/* Has a finished program measure its leaks. */
#pragma once

#include "program/program.h"

/* A program that does not leak then runs eleven times, and alone. */
enum { MEASURED_ONE_IN = 128 };

/* It does nothing to a program that would take too long. */
void leaks_ask_for(Program *program);
