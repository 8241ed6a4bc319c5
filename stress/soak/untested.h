/* What a soak leaves untested, beyond what any campaign does. */
#pragma once

#include "runner/ipc/soak_task.h"
#include "stress/soak/slowdown.h"

#include <jansson.h>

/* Adds to a list of untested.h. */
void soak_list_untested(const SoakTask *soak, PaceVerdict pace, json_t *list);
