/* A layer that makes a sound driver faulty. Preload build/tests/faults.so, and name one fault in
 * FENCEPOST_FAULT. Fencepost itself knows nothing of it. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline bool fault_is(const char *name) {
    const char *chosen = getenv("FENCEPOST_FAULT");
    return chosen && strcmp(chosen, name) == 0;
}

/* These faults come before the driver's checks, where they would accept invalid calls, and so be
 * found as another bug than the one that a test is about. More formats would only cost compile
 * time. */
__attribute__((constructor)) static void narrow_campaigns(void) {
    setenv("FENCEPOST_EXCLUDE", "breach,churn,half,float,snorm,srgb,bgra8", 0);
}

#define STRING_OF(name) #name
/* The function that ours stands in front of. */
#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, STRING_OF(name)))
