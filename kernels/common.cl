/* What precedes the kernels of `launch` steps. In all of them `origins` holds the source's x and y,
 * then the target's. `op` holds whether to xor, the constant, and the mask of one element or
 * channel. */
uint4 apply(uint4 bits, uint4 op) {
    return (op.x ? bits ^ op.y : bits + op.y) & op.z;
}

int4 apply_signed(int4 texel, uint4 op) {
    uint top = op.z ^ (op.z >> 1);
    return as_int4((apply(as_uint4(texel), op) ^ top) - top);
}

float4 apply_normalized(float4 texel, uint4 op) {
    return convert_float4(apply(convert_uint4(texel * (float)op.z + 0.5f), op)) / (float)op.z;
}
