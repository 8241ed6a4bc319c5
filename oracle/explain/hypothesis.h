/* How well one hypothesis at what the driver did fits the bytes that were seen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t explained;    /* wrong bytes that the hypothesis gives */
    size_t contradicted; /* right bytes that it would make wrong */
} HypothesisFit;

static inline HypothesisFit hypothesis_measure(const uint8_t *seen, const uint8_t *expected,
                                               const uint8_t *predicted, size_t size) {
    HypothesisFit fit = {0};
    for (size_t i = 0; i < size; i++) {
        fit.explained += seen[i] != expected[i] && seen[i] == predicted[i];
        fit.contradicted += seen[i] == expected[i] && seen[i] != predicted[i];
    }
    return fit;
}

static inline bool hypothesis_fits_better(HypothesisFit a, HypothesisFit b) {
    return a.explained > b.explained ||
           (a.explained == b.explained && a.contradicted < b.contradicted);
}
