/* What precedes the kernels of `launch` steps. In all of them `origins` holds the source's x and y,
 * then the target's. `op` holds whether to xor, the constant, and the mask of one element or
 * channel; and for an image, the quarters of a step to add to a float. A kernel works on the bits
 * that each channel stores. */
uint4 apply(uint4 bits, uint4 op) {
    return (op.x ? bits ^ op.y : bits + op.y) & op.z;
}

int4 apply_signed(int4 texel, uint4 op) {
    uint top = op.z ^ (op.z >> 1);
    return as_int4((apply(as_uint4(texel), op) ^ top) - top);
}

float4 apply_unorm(float4 texel, uint4 op) {
    float most = op.z;
    return (convert_float4(apply(convert_uint4(texel * most + 0.5f), op)) + op.w * 0.25f) / most;
}

float4 apply_snorm(float4 texel, uint4 op) {
    float most = op.z >> 1;
    return (convert_float4(apply_signed(convert_int4_rte(texel * most), op)) + op.w * 0.25f) / most;
}

float4 apply_half(float4 texel, uint4 op) {
    ushort4 bits;
    vstore_half4(texel, 0, (half *)&bits);
    bits = convert_ushort4(apply(convert_uint4(bits), op));
    return as_float4(as_uint4(vload_half4(0, (const half *)&bits)) + (op.w << 11));
}

float4 apply_float(float4 texel, uint4 op) {
    return as_float4(apply(as_uint4(texel), op));
}
