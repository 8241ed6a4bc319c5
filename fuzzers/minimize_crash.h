/* One round of libFuzzer's -minimize_crash. libFuzzer's own takes any shorter input that fails in
 * any way, and so drifts from one bug to another. This one shrinks the program, and runs each
 * candidate in a fork, where a different bug can end the process and be turned down. */
#pragma once

#include "finding/known.h"
#include "fuzzers/default_flags.h"
#include "runner/discovery/discovery.h"

/* No driver may have started in this process. Returns the status for libFuzzer: that of a crash
 * once a smaller program has been written, and 0 if there is none. */
int minimize_crash(const TargetFlags *flags, const Discovery *discovery, KnownList *known);
