#include "program/format.h"

#include <string.h>

#define R_RG_RGBA(suffix, size, type)                                                              \
    {"r" suffix, 1, size, type}, {"rg" suffix, 2, size, type}, {                                   \
        "rgba" suffix, 4, size, type                                                               \
    }

const FormatInfo formats[FORMAT_COUNT] = {
    R_RG_RGBA("8ui", 1, CHANNEL_UINT),      R_RG_RGBA("16ui", 2, CHANNEL_UINT),
    R_RG_RGBA("32ui", 4, CHANNEL_UINT),     R_RG_RGBA("8i", 1, CHANNEL_SINT),
    R_RG_RGBA("16i", 2, CHANNEL_SINT),      R_RG_RGBA("32i", 4, CHANNEL_SINT),
    R_RG_RGBA("8", 1, CHANNEL_UNORM),       R_RG_RGBA("16", 2, CHANNEL_UNORM),
    R_RG_RGBA("16f", 2, CHANNEL_HALF),      R_RG_RGBA("32f", 4, CHANNEL_FLOAT),
    R_RG_RGBA("8_snorm", 1, CHANNEL_SNORM), R_RG_RGBA("16_snorm", 2, CHANNEL_SNORM),
    {"srgb8_alpha8", 4, 1, CHANNEL_SRGB},   {"bgra8", 4, 1, CHANNEL_UNORM},
    {"rgb10_a2", 1, 4, CHANNEL_PACKED},
};

const char *const channel_type_names[CHANNEL_TYPE_COUNT] = {"uint", "sint",  "unorm", "snorm",
                                                            "half", "float", "srgb",  "packed"};
const char *const excess_names[EXCESS_COUNT] = {"0", "0.25", "0.5", "0.75"};

Format format_named(const char *name) {
    Format format = 0;
    while (format < FORMAT_COUNT && strcmp(formats[format].name, name) != 0)
        format++;
    return format;
}

bool format_in_es(Format format) {
    return format_is_integer(format) || format <= FORMAT_RGBA8;
}

bool format_in_es_image_units(Format format) {
    const FormatInfo *info = &formats[format];
    return format_in_es(format) &&
           (info->channels == 4 || (info->channels == 1 && info->channel_size == 4));
}

uint32_t format_channel_mask(Format format) {
    return UINT32_MAX >> (32 - 8 * formats[format].channel_size);
}

uint32_t format_greatest(Format format) {
    return format_channel_mask(format) >> (formats[format].type == CHANNEL_SNORM);
}

/* The bits of a float. A denormal becomes zero, as it may in any conversion. */
static uint32_t widen_half(uint32_t half, Excess excess) {
    enum { MORE_DIGITS = 13, MORE_BIAS = 127 - 15, INFINITE = 31 };
    uint32_t exponent = half >> 10 & INFINITE;
    uint32_t sign = half >> 15 << 31;
    if (!exponent)
        return sign;
    return sign | (exponent == INFINITE ? 255 : exponent + MORE_BIAS) << 23 |
           (half & 0x3ffU) << MORE_DIGITS | (uint32_t)excess << (MORE_DIGITS - 2);
}

static Color unpack_color(const uint8_t *texel) {
    uint32_t word = 0;
    memcpy(&word, texel, sizeof word);
    return (Color){.as_float = {(float)(word & 1023) / 1023, (float)(word >> 10 & 1023) / 1023,
                                (float)(word >> 20 & 1023) / 1023, (float)(word >> 30) / 3}};
}

Color format_color(Format format, const uint8_t *texel, Excess excess) {
    if (format == FORMAT_RGB10_A2)
        return unpack_color(texel);
    const FormatInfo *info = &formats[format];
    uint32_t mask = format_channel_mask(format);
    uint32_t sign = mask ^ mask >> 1;
    float fraction = (float)excess / EXCESS_COUNT;
    Color color = {0};
    for (size_t i = 0; i < info->channels; i++) {
        size_t stored = format == FORMAT_BGRA8 && i < 3 ? 2 - i : i;
        uint32_t bits = 0;
        memcpy(&bits, texel + stored * info->channel_size, info->channel_size);
        uint32_t extended = (bits ^ sign) - sign;
        if (info->type == CHANNEL_UNORM || info->type == CHANNEL_SRGB)
            color.as_float[i] = ((float)bits + fraction) / (float)mask;
        else if (info->type == CHANNEL_SNORM)
            color.as_float[i] = ((float)(int32_t)extended + fraction) / (float)(sign - 1);
        else if (info->type == CHANNEL_HALF)
            color.as_uint[i] = widen_half(bits, excess);
        else
            color.as_uint[i] = info->type == CHANNEL_SINT ? extended : bits;
    }
    return color;
}
