/* Where the specifications allow more than one result. Each byte of the model has a slack: the
 * driver's byte may be greater by up to that much, modulo 256. These functions widen the slack of
 * `size` packed bytes, which are whole channels or elements. */
#pragma once

#include "program/program.h"

enum { SLACK_ANY = 255 };

static inline bool tolerance_allows(uint8_t expected, uint8_t slack, uint8_t actual) {
    return (uint8_t)(actual - expected) <= slack;
}

/* Whether any byte of the program can have slack. */
bool tolerance_is_needed(const Program *program);
/* The texels pass through floating point (FMT-7, FMT-9). */
void tolerance_convert(Format format, const uint8_t *bytes, uint8_t *slack, size_t size);
/* A kernel mixes the bytes of each element. */
void tolerance_spread(size_t width, uint8_t *slack, size_t size);

typedef enum { ROUND_DOWN, ROUND_EITHER, ROUND_UP } Rounding;

/* What may become of the excess of a step that has one (FMT-5). */
Rounding tolerance_rounding(const Step *step, Format format);
/* Each channel was written as a value between its bits and the next. */
void tolerance_round(Rounding rounding, Format format, uint8_t *bytes, uint8_t *slack, size_t size);
