#include "program/shader_inputs.h"

#include "base/memory.h"
#include "program/surface.h"

/* A driver on the CPU makes a draw of each instance. */
enum { MOST_INSTANCES = 4096 };

Sampling sampling_of(const Program *program, const Step *step) {
    Surface source = region_surface(program, step->source);
    return (Sampling){source.texel, region_surface(program, step->target).texel,
                      step->channel * formats[source.format].channel_size};
}

size_t step_source_index(const Program *program, const Step *step, size_t index) {
    if (!action_samples(step->action))
        return index;
    Sampling sampling = sampling_of(program, step);
    size_t texel = index / sampling.target_texel;
    return sampling_row(step, (uint32_t)(texel / step->target.width)) * step->source.width *
               sampling.source_texel +
           sampling_column(step, sampling, (uint32_t)(texel % step->target.width)) +
           index % sampling.target_texel;
}

bool sampling_takes(Format source, Format target) {
    return formats[source].type == formats[target].type &&
           formats[source].channel_size == formats[target].channel_size &&
           (source == FORMAT_BGRA8) == (target == FORMAT_BGRA8);
}

static bool is_whole_factor(uint32_t a, uint32_t b) {
    return MAX(a, b) % MIN(a, b) == 0;
}

static bool validate_sampling(const Program *program, const Step *step, Error *error) {
    Surface source = region_surface(program, step->source);
    Surface target = region_surface(program, step->target);
    if (!sampling_takes(source.format, target.format) ||
        step->channel + formats[target.format].channels > formats[source.format].channels)
        return error_set(
            error, step->line,
            "via=sample needs a source that has the target's channels, from channel= on");
    if (!is_whole_factor(step->source.width, step->target.width) ||
        !is_whole_factor(step->source.height, step->target.height))
        return error_set(
            error, step->line, "via=sample scales by whole factors, not %ux%u to %ux%u",
            step->source.width, step->source.height, step->target.width, step->target.height);
    if (step->action == CUDA_SAMPLE &&
        (formats[source.format].type > CHANNEL_UNORM ||
         program->objects[step->source.object].bridges & ~ONLY(CUDA_GL)))
        return error_set(error, step->line,
                         "in CUDA, via=sample reads an integer or UNORM image with no bridge but "
                         "cuda-gl");
    if (step->action != GL_SAMPLE)
        return (source.shape == SHAPE_2D && target.shape == SHAPE_2D) ||
               error_set(error, step->line, "in OpenCL and CUDA, via=sample takes 2d images");
    return source.shape == SHAPE_2D || source.shape == SHAPE_2D_ARRAY || source.shape == SHAPE_3D ||
           error_set(error, step->line, "via=sample reads a 2d, 2d-array or 3d image");
}

static bool validate_buffer_input(const Program *program, const Step *step, Error *error) {
    Format format = region_surface(program, step->target).format;
    const FormatInfo *info = &formats[format];
    uint32_t window = step->source.x - step->source.x % UNIFORM_WINDOW;
    const char *needs = NULL;
    if (format == FORMAT_BGRA8)
        needs = "another format than bgra8";
    else if (step->action == GL_DRAW_INSTANCES &&
             step->target.width * step->target.height > MOST_INSTANCES)
        needs = "a target of at most 4,096 texels";
    else if ((step->action == GL_DRAW_INDICES || step->action == GL_DRAW_UNIFORMS) &&
             info->type > CHANNEL_UNORM)
        needs = "an integer or UNORM target";
    else if (step->action == GL_DRAW_INDICES && (info->channels > 1 || info->channel_size > 2))
        needs = "a target with one channel of 8 or 16 bits";
    else if (step->action == GL_DRAW_UNIFORMS &&
             (step->source.x + step->source.width > window + UNIFORM_WINDOW ||
              window + UNIFORM_WINDOW > program->objects[step->source.object].width))
        needs = "a range within one of the buffer's whole blocks of 256 bytes";
    return !needs ||
           error_set(error, step->line, "via=%s needs %s", actions[step->action].via, needs);
}

bool shader_inputs_validate(const Program *program, const Step *step, Error *error) {
    if (action_samples(step->action))
        return validate_sampling(program, step, error);
    if (step->channel)
        return error_set(error, step->line, "channel= is for via=sample");
    return !action_keeps_binding(step->action) || validate_buffer_input(program, step, error);
}
