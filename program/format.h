/* The texel formats that images can have. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CHANNEL_UINT,
    CHANNEL_SINT,
    CHANNEL_UNORM,
    CHANNEL_SNORM,
    CHANNEL_HALF,
    CHANNEL_FLOAT,
    /* No OpenCL kernel takes these two. */
    CHANNEL_SRGB,
    CHANNEL_PACKED, /* UNORM channels in one word, which stands as the format's only channel */
    CHANNEL_TYPE_COUNT
} ChannelType;

extern const char *const channel_type_names[CHANNEL_TYPE_COUNT];

typedef struct {
    const char *name;
    uint8_t channels, channel_size;
    ChannelType type;
} FormatInfo;

enum {
    COMMON_FORMAT_COUNT = 30,
    FORMAT_RGBA8 = 20,
    /* GL's is rgba8 with transfers in the other order, so its stored bits are not the model's. */
    FORMAT_BGRA8 = 37,
    FORMAT_RGB10_A2 = 38,
    FORMAT_COUNT = 39,
    MAX_TEXEL_SIZE = 16
};

typedef uint8_t Format;     /* an index into `formats` */
typedef uint64_t FormatSet; /* bit N stands for format N */

#define ALL_FORMATS (((FormatSet)1 << FORMAT_COUNT) - 1)
/* Those that both OpenCL and CUDA share with GL. CUDA has no others. */
#define COMMON_FORMATS (((FormatSet)1 << COMMON_FORMAT_COUNT) - 1)
#define CL_FORMATS (ALL_FORMATS & ~((FormatSet)1 << FORMAT_RGB10_A2))
/* Those that a bridge other than gl-gl may share. */
#define BRIDGED_FORMATS (ALL_FORMATS & ~((FormatSet)1 << FORMAT_BGRA8))

extern const FormatInfo formats[FORMAT_COUNT];

static inline uint32_t format_texel_size(Format format) {
    return (uint32_t)formats[format].channels * formats[format].channel_size;
}

static inline bool format_is_integer(Format format) {
    return formats[format].type == CHANNEL_UINT || formats[format].type == CHANNEL_SINT;
}

/* Whether some of its values need not survive a conversion to float and back. */
static inline bool format_has_fragile_values(Format format) {
    return formats[format].type >= CHANNEL_SNORM && formats[format].type <= CHANNEL_FLOAT;
}

/* Whether a float can lie between two of its values. */
static inline bool format_rounds(Format format) {
    return formats[format].type >= CHANNEL_UNORM && formats[format].type <= CHANNEL_HALF;
}

/* How far a written value lies towards the next one that the format has, in quarters. */
typedef enum { EXCESS_NONE, EXCESS_QUARTER, EXCESS_HALF, EXCESS_MOST, EXCESS_COUNT } Excess;

extern const char *const excess_names[EXCESS_COUNT];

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
/* Red comes first. An sRGB texel is not decoded. */
Color format_color(Format format, const uint8_t *texel, Excess excess);
/* The bits that one channel holds. */
uint32_t format_channel_mask(Format format);
/* The bits of 1.0 in a normalized channel, past which nothing is rounded. */
uint32_t format_greatest(Format format);
