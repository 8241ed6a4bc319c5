/* Compares programs, for the unit tests and the parser's fuzz target. Line numbers do not count. */
#pragma once

#include "program/program.h"

bool steps_equal(const Step *a, const Step *b);
bool programs_equal(const Program *a, const Program *b);
/* Whether printing and parsing gives the same program, and printing that the same text. */
bool round_trip_holds(const Program *program, Error *error);
