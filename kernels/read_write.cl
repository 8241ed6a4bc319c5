/* Kernels that change an image in place, through one read_write argument (CL-9). */
#define READ_WRITE_KERNEL(name, type, read, transform, write)                                      \
    kernel void name(read_write image2d_t image, int4 origins, int2 extent, uint4 op) {            \
        int2 at = (int2)(get_global_id(0), get_global_id(1));                                      \
        if (at.x >= extent.x || at.y >= extent.y)                                                  \
            return;                                                                                \
        type texel = transform(read(image, origins.zw + at), op);                                  \
        atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item); \
        write(image, origins.zw + at, texel);                                                      \
    }

READ_WRITE_KERNEL(read_write_uint, uint4, read_imageui, apply, write_imageui)
READ_WRITE_KERNEL(read_write_sint, int4, read_imagei, apply_signed, write_imagei)
READ_WRITE_KERNEL(read_write_unorm, float4, read_imagef, apply_unorm, write_imagef)
READ_WRITE_KERNEL(read_write_snorm, float4, read_imagef, apply_snorm, write_imagef)
READ_WRITE_KERNEL(read_write_half, float4, read_imagef, apply_half, write_imagef)
READ_WRITE_KERNEL(read_write_float, float4, read_imagef, apply_float, write_imagef)
