/* What a replay did not test: see finding/untested.h. */
#pragma once

#include "runner/discovery/discovery.h"

#include <jansson.h>

/* `entries` is the JSON's `inputs`. Returns a new list in which each cause stands once, with the
 * paths that it concerns as `inputs`: runs cut short, unmet needs, and with `excuses_known` the
 * known bugs. */
json_t *replay_list_untested(const json_t *entries, const Discovery *discovery, bool excuses_known);
/* Whether one of `inputs` failed, and only with known bugs. */
bool replay_shows_only_known(const json_t *entry);
