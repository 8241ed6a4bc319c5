/* The kernels of `launch` steps. `origins` holds the source's x and y, then the target's. `op`
 * holds whether to xor, the constant, and the mask of one element or channel. */
uint4 apply(uint4 bits, uint4 op) {
    return (op.x ? bits ^ op.y : bits + op.y) & op.z;
}

#define BUFFER_KERNEL(name, type)                                                                  \
    kernel void name(global const type *source, global type *target, int4 origins, int2 extent,    \
                     uint4 op) {                                                                   \
        int i = get_global_id(0);                                                                  \
        if (i < extent.x)                                                                          \
            target[origins.z + i] = apply((uint4)(source[origins.x + i]), op).x;                   \
    }

BUFFER_KERNEL(buffer_u8, uchar)
BUFFER_KERNEL(buffer_u16, ushort)
BUFFER_KERNEL(buffer_u32, uint)

#ifdef __IMAGE_SUPPORT__
int4 apply_signed(int4 texel, uint4 op) {
    uint top = op.z ^ (op.z >> 1);
    return as_int4((apply(as_uint4(texel), op) ^ top) - top);
}

float4 apply_normalized(float4 texel, uint4 op) {
    return convert_float4(apply(convert_uint4(texel * (float)op.z + 0.5f), op)) / (float)op.z;
}

#define IMAGE_KERNEL(name, read, transform, write)                                                 \
    kernel void name(read_only image2d_t source, write_only image2d_t target, int4 origins,        \
                     int2 extent, uint4 op) {                                                      \
        int2 at = (int2)(get_global_id(0), get_global_id(1));                                      \
        if (at.x < extent.x && at.y < extent.y)                                                    \
            write(target, origins.zw + at, transform(read(source, origins.xy + at), op));          \
    }

IMAGE_KERNEL(image_uint, read_imageui, apply, write_imageui)
IMAGE_KERNEL(image_sint, read_imagei, apply_signed, write_imagei)
IMAGE_KERNEL(image_unorm, read_imagef, apply_normalized, write_imagef)
#endif
