/* Kernels that read through a sampler. `sampled` holds the source region's width and height, and
 * its first channel. OpenCL promises an exact texel only for unnormalized coordinates. */
constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define SAMPLED_KERNEL(name, read, transform, write)                                               \
    kernel void name(read_only image2d_t source, write_only image2d_t target, int4 origins,        \
                     int2 extent, uint4 op, int4 sampled) {                                        \
        int2 at = (int2)(get_global_id(0), get_global_id(1));                                      \
        float2 centre = convert_float2(origins.xy + at * sampled.xy / extent) + 0.5f;              \
        uint4 order = (uint4)(0, 1, 2, 3) + (uint)sampled.z;                                       \
        if (at.x < extent.x && at.y < extent.y)                                                    \
            write(target, origins.zw + at,                                                         \
                  transform(shuffle(read(source, nearest, centre), order), op));                   \
    }

SAMPLED_KERNEL(sampled_uint, read_imageui, apply, write_imageui)
SAMPLED_KERNEL(sampled_sint, read_imagei, apply_signed, write_imagei)
SAMPLED_KERNEL(sampled_unorm, read_imagef, apply_unorm, write_imagef)
SAMPLED_KERNEL(sampled_snorm, read_imagef, apply_snorm, write_imagef)
SAMPLED_KERNEL(sampled_half, read_imagef, apply_half, write_imagef)
SAMPLED_KERNEL(sampled_float, read_imagef, apply_float, write_imagef)
