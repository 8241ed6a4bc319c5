/* Chooses the kinds of a program's queues and streams. The program then needs repair.h. */
#pragma once

#include "generator/access.h"

/* Chooses afresh the kind of every OpenCL queue and CUDA stream. */
void queues_choose_kinds(const Draft *draft);
