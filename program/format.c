#include "program/format.h"

#include <string.h>

#define R_RG_RGBA(suffix, size, type)                                                              \
    {"r" suffix, 1, size, type}, {"rg" suffix, 2, size, type}, {                                   \
        "rgba" suffix, 4, size, type                                                               \
    }

const FormatInfo formats[FORMAT_COUNT] = {
    R_RG_RGBA("8ui", 1, CHANNEL_UINT),  R_RG_RGBA("16ui", 2, CHANNEL_UINT),
    R_RG_RGBA("32ui", 4, CHANNEL_UINT), R_RG_RGBA("8i", 1, CHANNEL_SINT),
    R_RG_RGBA("16i", 2, CHANNEL_SINT),  R_RG_RGBA("32i", 4, CHANNEL_SINT),
    R_RG_RGBA("8", 1, CHANNEL_UNORM),   R_RG_RGBA("16", 2, CHANNEL_UNORM),
};

uint32_t format_channel_mask(Format format) {
    return UINT32_MAX >> (32 - 8 * formats[format].channel_size);
}

Color format_color(Format format, const uint8_t *texel) {
    const FormatInfo *info = &formats[format];
    uint32_t mask = format_channel_mask(format);
    uint32_t sign = mask ^ mask >> 1;
    Color color = {0};
    for (size_t i = 0; i < info->channels; i++) {
        uint32_t bits = 0;
        memcpy(&bits, texel + i * info->channel_size, info->channel_size);
        if (info->type == CHANNEL_UNORM)
            color.as_float[i] = (float)bits / (float)mask;
        else
            color.as_uint[i] = info->type == CHANNEL_SINT ? (bits ^ sign) - sign : bits;
    }
    return color;
}
