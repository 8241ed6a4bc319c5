/* Kernels from one image to another of the same shape, which is not 2D. The build defines IMAGE as
 * its type, and FLAT or LAYERED if it is so. `layers` holds the source's and the target's. */
#if defined(FLAT) && defined(LAYERED)
#define AT(place, layer) (int2)((place).x, layer)
#elif defined(FLAT)
#define AT(place, layer) (place).x
#else
#define AT(place, layer) (int4)(place, layer, 0)
#endif

#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif

#define SHAPED_KERNEL(name, read, transform, write)                                                \
    kernel void name(read_only IMAGE source, write_only IMAGE target, int4 origins, int2 extent,   \
                     uint4 op, int2 layers) {                                                      \
        int2 at = (int2)(get_global_id(0), get_global_id(1));                                      \
        if (at.x < extent.x && at.y < extent.y)                                                    \
            write(target, AT(origins.zw + at, layers.y),                                           \
                  transform(read(source, AT(origins.xy + at, layers.x)), op));                     \
    }

SHAPED_KERNEL(shaped_uint, read_imageui, apply, write_imageui)
SHAPED_KERNEL(shaped_sint, read_imagei, apply_signed, write_imagei)
SHAPED_KERNEL(shaped_unorm, read_imagef, apply_unorm, write_imagef)
SHAPED_KERNEL(shaped_snorm, read_imagef, apply_snorm, write_imagef)
SHAPED_KERNEL(shaped_half, read_imagef, apply_half, write_imagef)
SHAPED_KERNEL(shaped_float, read_imagef, apply_float, write_imagef)
