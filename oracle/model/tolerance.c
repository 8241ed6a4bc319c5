#include "oracle/model/tolerance.h"

#include "program/setup.h"

#include <string.h>

bool tolerance_is_needed(const Program *program) {
    bool needed = false;
    for (size_t i = 0; i < program->object_count; i++)
        needed |= format_has_fragile_values(program->objects[i].format) ||
                  object_has_setup(program, &program->objects[i], SETUP_UNWRITTEN);
    for (size_t i = 0; i < program->view_count; i++)
        needed |= format_has_fragile_values(program->views[i].format);
    for (size_t i = 0; i < program->step_count; i++)
        needed |= program->steps[i].excess != 0;
    return needed;
}

static inline uint32_t load(const uint8_t *bytes, size_t width) {
    uint32_t value = 0;
    memcpy(&value, bytes, width);
    return value;
}

/* The SNORM minimum; or any float but +0 and the normal numbers. */
static inline bool is_fragile(ChannelType type, size_t width, uint32_t bits) {
    if (type == CHANNEL_SNORM)
        return bits == 1U << (8 * width - 1);
    uint32_t exponent = type == CHANNEL_HALF ? 0x7c00U : 0x7f800000U;
    return bits && (!(bits & exponent) || (bits & exponent) == exponent);
}

/* Whether a channel that has slack could hold a fragile value. */
static bool may_be_fragile(ChannelType type, size_t width, const uint8_t *bytes,
                           const uint8_t *slack) {
    if (memchr(slack, SLACK_ANY, width))
        return true;
    for (unsigned raised = 0; raised < 1U << width; raised++) {
        uint32_t bits = 0;
        for (size_t i = 0; i < width; i++)
            bits |= (uint32_t)(uint8_t)(bytes[i] + (raised >> i & slack[i])) << 8 * i;
        if (is_fragile(type, width, bits))
            return true;
    }
    return false;
}

/* Inlined for each width. */
static inline void convert_at_width(ChannelType type, size_t width, const uint8_t *bytes,
                                    uint8_t *slack, size_t size) {
    for (size_t i = 0; i < size; i += width) {
        uint32_t loose = load(slack + i, width);
        bool fragile = is_fragile(type, width, load(bytes + i, width));
        /* The minimum and its neighbour are both -1.0, which is written as the neighbour. */
        if (type == CHANNEL_SNORM && fragile && loose <= 1)
            slack[i] = 1;
        else if (loose ? may_be_fragile(type, width, bytes + i, slack + i) : fragile)
            memset(slack + i, SLACK_ANY, width);
    }
}

void tolerance_convert(Format format, const uint8_t *bytes, uint8_t *slack, size_t size) {
    const FormatInfo *info = &formats[format];
    if (!format_has_fragile_values(format))
        return;
    if (info->channel_size == 1)
        convert_at_width(info->type, 1, bytes, slack, size);
    else if (info->channel_size == 2)
        convert_at_width(info->type, 2, bytes, slack, size);
    else
        convert_at_width(info->type, 4, bytes, slack, size);
}

void tolerance_spread(size_t width, uint8_t *slack, size_t size) {
    for (size_t i = 0; i < size; i++)
        slack[i] = slack[i] ? SLACK_ANY : 0;
    for (uint8_t *loose = slack; (loose = memchr(loose, SLACK_ANY, size - (size_t)(loose - slack)));
         loose += width) {
        loose -= (size_t)(loose - slack) % width;
        memset(loose, SLACK_ANY, width);
    }
}

Rounding tolerance_rounding(const Step *step, Format format) {
    if (actions[step->action].api != API_CL || step->excess == EXCESS_HALF)
        return ROUND_EITHER;
    /* OpenCL may be out by 0.6 for a normalized channel, and may round a half towards zero. */
    return step->excess < EXCESS_HALF             ? ROUND_DOWN
           : formats[format].type == CHANNEL_HALF ? ROUND_EITHER
                                                  : ROUND_UP;
}

void tolerance_round(Rounding rounding, Format format, uint8_t *bytes, uint8_t *slack,
                     size_t size) {
    size_t width = formats[format].channel_size;
    uint32_t greatest = format_greatest(format);
    for (size_t i = 0; i < size && rounding != ROUND_DOWN; i += width) {
        uint32_t below = load(bytes + i, width);
        uint32_t above = below + (below != greatest);
        if (rounding == ROUND_UP)
            memcpy(bytes + i, &above, width);
        for (size_t j = 0; j < width; j++)
            slack[i + j] |= bytes[i + j] != (uint8_t)(above >> 8 * j);
    }
}
