/* Gathers bugs from several lists into one that has each once. A name is not enough to match them,
 * since two folders may give one id to different bugs, and people rename entries. */
#pragma once

#include "finding/known.h"

/* The variant of `bug` that has the same program and shares a way with this one, or NULL. */
Variant *gather_find_twin(const KnownBug *bug, const Variant *variant);
/* The entry of the list that is this bug, or NULL. For a finding, a trigger that covers it will do.
 */
KnownBug *gather_find(const KnownList *list, const KnownBug *bug);
/* Adds a copy of what the list lacks, and returns the entry. The bug's checks, which were made on
 * these drivers, replace earlier ones. If it `accepts` them, they also decide what counts as fixed.
 */
KnownBug *gather_add(KnownList *list, const KnownBug *bug, const Description *drivers,
                     bool accepts);
/* The name, with a number after it if the list has it already. The caller frees the result. */
char *gather_free_name(const KnownList *list, const char *name);
