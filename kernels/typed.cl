/* Kernels on buffers of every number type, at every vector width. Each reads its source once, and
 * writes one target or two. `op.w` is the width; `extra` holds whether to write `second`, its x,
 * and its constant. The widths share a kernel because PoCL compiles each kernel on its own. */

/* Signed numbers wrap as unsigned ones, since their own overflow is undefined. */
#define INTEGER(type, bits, n, value, k)                                                           \
    as_##type##n(                                                                                  \
        (bits##n)(op.x ? as_##bits##n(value) ^ (bits)(k) : as_##bits##n(value) + (bits)(k)))

/* Only normal numbers are exact on every device (FMT-9), so the rest keep their bits. They are
 * never held as floats, since a compiler may then quieten a signalling NaN. */
#define IS_NORMAL(value) ((value & 0x7f800000u) - 0x00800000u < 0x7f000000u)
#define FLOAT(type, bits, n, value, k)                                                             \
    select(value,                                                                                  \
           as_uint##n(as_float##n(select((uint##n)0, value, IS_NORMAL(value))) + (float)(k)),      \
           IS_NORMAL(value))

#define AT_WIDTH(type, bits, OPERATION, n, width)                                                  \
    if (op.w == width) {                                                                           \
        type##n value = ((global const type##n *)source)[origins.x + i];                           \
        ((global type##n *)target)[origins.z + i] = OPERATION(type, bits, n, value, op.y);         \
        if (extra.x)                                                                               \
            ((global type##n *)second)[extra.y + i] = OPERATION(type, bits, n, value, extra.z);    \
    }

#define TYPED_KERNEL(type, held, bits, OPERATION)                                                  \
    kernel void typed_##type(global const type *source, global type *target, int4 origins,         \
                             int2 extent, uint4 op, global type *second, uint4 extra) {            \
        int i = get_global_id(0);                                                                  \
        if (i >= extent.x)                                                                         \
            return;                                                                                \
        AT_WIDTH(held, bits, OPERATION, , 1)                                                       \
        AT_WIDTH(held, bits, OPERATION, 2, 2)                                                      \
        AT_WIDTH(held, bits, OPERATION, 4, 4)                                                      \
        AT_WIDTH(held, bits, OPERATION, 8, 8)                                                      \
        AT_WIDTH(held, bits, OPERATION, 16, 16)                                                    \
    }

TYPED_KERNEL(uchar, uchar, uchar, INTEGER)
TYPED_KERNEL(char, char, uchar, INTEGER)
TYPED_KERNEL(ushort, ushort, ushort, INTEGER)
TYPED_KERNEL(short, short, ushort, INTEGER)
TYPED_KERNEL(uint, uint, uint, INTEGER)
TYPED_KERNEL(int, int, uint, INTEGER)
TYPED_KERNEL(float, uint, uint, FLOAT)
#ifdef HAS_INT64
TYPED_KERNEL(ulong, ulong, ulong, INTEGER)
TYPED_KERNEL(long, long, ulong, INTEGER)
#endif
