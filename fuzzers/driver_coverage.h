/* The libraries in this process that were built with -fsanitize=fuzzer-no-link. libFuzzer reads
 * their counters too, but does not say what it found there.
 *
 * Linking this also keeps such libraries from being unloaded: libFuzzer would go on writing to
 * their counters, and the loaders of Vulkan, OpenCL and EGL do close drivers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_EDGES = 8 };

/* Edges of their code, by the counters that libFuzzer clears before each input. */
typedef struct {
    const uint8_t *counters[MAX_EDGES];
    size_t count;
} Edges;

/* Whether any such library had been loaded at the last call of driver_coverage_new_edges. */
bool driver_coverage_is_present(void);
/* The first few of the edges that have been taken, and had not at any earlier call. For one thread.
 */
Edges driver_coverage_new_edges(void);
