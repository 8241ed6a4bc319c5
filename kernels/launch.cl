/* The kernels that every device has: on unsigned scalars, and from one image to another. */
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
#define IMAGE_KERNEL(name, read, transform, write)                                                 \
    kernel void name(read_only image2d_t source, write_only image2d_t target, int4 origins,        \
                     int2 extent, uint4 op) {                                                      \
        int2 at = (int2)(get_global_id(0), get_global_id(1));                                      \
        if (at.x < extent.x && at.y < extent.y)                                                    \
            write(target, origins.zw + at, transform(read(source, origins.xy + at), op));          \
    }

IMAGE_KERNEL(image_uint, read_imageui, apply, write_imageui)
IMAGE_KERNEL(image_sint, read_imagei, apply_signed, write_imagei)
IMAGE_KERNEL(image_unorm, read_imagef, apply_unorm, write_imagef)
IMAGE_KERNEL(image_snorm, read_imagef, apply_snorm, write_imagef)
IMAGE_KERNEL(image_half, read_imagef, apply_half, write_imagef)
IMAGE_KERNEL(image_float, read_imagef, apply_float, write_imagef)
#endif
