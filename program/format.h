/* The texel formats that images can have. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { CHANNEL_UINT, CHANNEL_SINT, CHANNEL_UNORM, CHANNEL_TYPE_COUNT } ChannelType;

typedef struct {
    const char *name; /* as GLSL spells it */
    uint8_t channels, channel_size;
    ChannelType type;
} FormatInfo;

enum { FORMAT_COUNT = 24, MAX_TEXEL_SIZE = 16 };

typedef uint8_t Format;     /* an index into `formats` */
typedef uint64_t FormatSet; /* bit N stands for format N */

#define ALL_FORMATS (((FormatSet)1 << FORMAT_COUNT) - 1)

extern const FormatInfo formats[FORMAT_COUNT];

static inline uint32_t format_texel_size(Format format) {
    return (uint32_t)formats[format].channels * formats[format].channel_size;
}

/* A texel as the four 32-bit values that clears and fills take. */
typedef union {
    uint32_t as_uint[4];
    int32_t as_int[4];
    float as_float[4];
} Color;

/* FORMAT_COUNT if there is none. */
Format format_named(const char *name);
/* Whether OpenGL ES has it for textures, and for the images of compute shaders. */
bool format_in_es(Format format);
bool format_in_es_image_units(Format format);
Color format_color(Format format, const uint8_t *texel);
/* The bits that one channel holds. */
uint32_t format_channel_mask(Format format);
