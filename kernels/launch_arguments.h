/* What a `launch` step tells its kernel, in any API. Places and sizes count elements or texels. */
#pragma once

#include <stdint.h>

typedef struct {
    int32_t source_x, source_y, target_x, target_y;
    int32_t width, height;
    uint32_t is_xor, constant, mask; /* the mask covers one operand */
    uint32_t operand_size, texel_size;
    uint32_t excess; /* in quarters */
} LaunchArguments;

/* An image in a CUDA kernel: a surface, a texture, or with a pitch, rows in memory. */
typedef struct {
    uint64_t surface, address, pitch;
    uint64_t slice; /* 1 + its place in a 3D surface, or 0 */
    uint64_t texture;
    uint64_t width, height, channel; /* of the sampled region, and the first channel to take */
} LaunchImage;
