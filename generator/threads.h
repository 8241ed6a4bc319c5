/* Spreads a program's steps over host threads. A legal program stays so. */
#pragma once

#include "base/random.h"
#include "program/program.h"

/* One program in this many has threads. It runs alone, which on a GPU is several times slower. */
enum { THREADED_ONE_IN = 8 };

void threads_spread(Program *program, Random *random);
void threads_gather(Program *program);
