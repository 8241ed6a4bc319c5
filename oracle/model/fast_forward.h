/* Takes the model through many operations at once. A long run of copies and additions between a few
 * fixed regions comes to one copy and one addition for each, whatever its length. Without that the
 * model could not keep up with a GPU on large frames. */
#pragma once

#include "oracle/model/contents.h"

/* The same as contents_apply on each operation from `first` to just before `end`. Returns how
 * many of them it folded. */
size_t fast_forward_apply(Contents *contents, const Plan *plan, size_t first, size_t end);
