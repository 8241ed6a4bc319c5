/* Finds the step that would overtake a held-back access, and change a byte, if a wait were lost.
 * The checker orders whole objects; only regions that overlap can show that it was not obeyed. */
#pragma once

#include "program/program.h"

typedef enum {
    HAZARD_READ_AFTER_WRITE,
    HAZARD_WRITE_AFTER_READ,
    HAZARD_WRITE_AFTER_WRITE,
    HAZARD_COUNT
} Hazard;

/* In executed steps, so that the search stays linear. */
enum { RACE_HORIZON = 64 };

typedef struct {
    unsigned hazards; /* a bit for each; 0 if there is no race */
    size_t consumer;  /* among the steps that were given */
    bool guarded;     /* the host sits the delay out before the last wait that orders the two */
} Race;

/* What would go wrong if the later step ran first, as a bit for each Hazard. */
unsigned race_hazards(const Step *earlier, const Step *later);
/* `steps` are in the order in which they run, and the first is the one that is held back. */
Race race_find(const Program *program, const Step *const *steps, size_t count);
