/* How well one guess at what the driver did fits the bytes that were seen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t explained;    /* wrong bytes that the guess gives */
    size_t contradicted; /* right bytes that it would make wrong */
} Fit;

static inline Fit fit_measure(const uint8_t *seen, const uint8_t *expected, const uint8_t *imagined,
                              size_t size) {
    Fit fit = {0};
    for (size_t i = 0; i < size; i++) {
        fit.explained += seen[i] != expected[i] && seen[i] == imagined[i];
        fit.contradicted += seen[i] == expected[i] && seen[i] != imagined[i];
    }
    return fit;
}

static inline bool fit_is_better(Fit a, Fit b) {
    return a.explained > b.explained ||
           (a.explained == b.explained && a.contradicted < b.contradicted);
}
