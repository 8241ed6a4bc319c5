/* Spreads an access over several layers: of its images, or of its buffers' rows. */
#pragma once

#include "generator/access.h"

/* For a step that is shaped for one layer. Most stay so. The result may not be valid. */
void layers_choose(const Draft *draft, Step *step);
