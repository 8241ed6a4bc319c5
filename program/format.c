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

Format format_named(const char *name) {
    Format format = 0;
    while (format < FORMAT_COUNT && strcmp(formats[format].name, name) != 0)
        format++;
    return format;
}

bool format_in_es(Format format) {
    return formats[format].type != CHANNEL_UNORM || formats[format].channel_size == 1;
}

bool format_in_es_image_units(Format format) {
    const FormatInfo *info = &formats[format];
    return format_in_es(format) &&
           (info->channels == 4 || (info->channels == 1 && info->channel_size == 4));
}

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
