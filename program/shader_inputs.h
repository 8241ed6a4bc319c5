/* Launches that take their source as applications' shaders do: through a sampler, or as vertices,
 * instances, indices or uniforms. */
#pragma once

#include "program/program.h"

/* What every driver's uniform blocks can be aligned to, and can hold. */
enum { UNIFORM_WINDOW = 256 };

/* In bytes. A sampling step takes the target's texel from `skipped` into the source's. */
typedef struct {
    uint32_t source_texel, target_texel, skipped;
} Sampling;

Sampling sampling_of(const Program *program, const Step *step);

static inline bool step_scales(const Step *step) {
    return action_samples(step->action) &&
           (step->source.width != step->target.width || step->source.height != step->target.height);
}

/* The source's row for a row of the target, and the byte in that for a column. */
static inline size_t sampling_row(const Step *step, uint32_t y) {
    return (size_t)y * step->source.height / step->target.height;
}

static inline size_t sampling_column(const Step *step, Sampling sampling, uint32_t x) {
    return (size_t)x * step->source.width / step->target.width * sampling.source_texel +
           sampling.skipped;
}

/* For any step with both operands: the byte of its packed source from which this byte of its packed
 * target comes. */
size_t step_source_index(const Program *program, const Step *step, size_t index);
/* Whether a sampling step could take these formats, in some order of channels. */
bool sampling_takes(Format source, Format target);
/* For a step whose operands are within their objects. */
bool shader_inputs_validate(const Program *program, const Step *step, Error *error);
