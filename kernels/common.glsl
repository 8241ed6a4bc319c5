// Precedes every shader. CHANNEL is 0 for unsigned, 1 for signed, 2 for UNORM, 3 for SNORM, 4 for
// half, 5 for float and 7 for packed texels. A kernel works on the bits that each channel stores.
precision highp float;
precision highp int;

layout(location = 0) uniform ivec4 origins; // of the source, then of the target
layout(location = 1) uniform ivec2 extent;
// Whether to xor, the constant, the mask of a channel, and quarters of a step to add to a float.
layout(location = 2) uniform uvec4 kernel;

uvec4 apply(uvec4 bits) {
    return (kernel.x != 0u ? bits ^ kernel.y : bits + kernel.y) & kernel.z;
}

ivec4 apply_signed(ivec4 value) {
    uint top = kernel.z ^ (kernel.z >> 1);
    return ivec4((apply(uvec4(value)) ^ top) - top);
}

vec4 place_of(int texel) {
    vec2 centre = vec2(origins.zw + ivec2(texel % extent.x, texel / extent.x)) + 0.5;
    return vec4(centre / vec2(origins.zw + extent) * 2.0 - 1.0, 0.0, 1.0);
}

#if CHANNEL == 0
#define from_bits(bits) (bits)
#define TEXEL uvec4
#define SAMPLER highp usampler2D
#define transform apply
#elif CHANNEL == 1
#define from_bits(bits) ivec4(bits)
#define TEXEL ivec4
#define SAMPLER highp isampler2D
#define transform apply_signed
#else
#define from_bits(bits) (vec4((bits) & kernel.z) / float(kernel.z))
#define TEXEL vec4
#define SAMPLER highp sampler2D
TEXEL transform(TEXEL texel) {
#if CHANNEL == 2
    float most = float(kernel.z);
    return (vec4(apply(uvec4(texel * most + 0.5))) + float(kernel.w) / 4.0) / most;
#elif CHANNEL == 3
    float most = float(kernel.z >> 1);
    return (vec4(apply_signed(ivec4(round(texel * most)))) + float(kernel.w) / 4.0) / most;
#elif CHANNEL == 4
    uvec2 pairs = uvec2(packHalf2x16(texel.rg), packHalf2x16(texel.ba));
    uvec4 bits = apply(uvec4(pairs, pairs >> 16));
    texel = vec4(unpackHalf2x16(bits.x | bits.z << 16), unpackHalf2x16(bits.y | bits.w << 16));
    return uintBitsToFloat(floatBitsToUint(texel) + (kernel.w << 11));
#elif CHANNEL == 7
    uvec4 most = uvec4(1023, 1023, 1023, 3), places = uvec4(0, 10, 20, 30);
    uvec4 bits = uvec4(texel * vec4(most) + 0.5) << places;
    return vec4(apply(uvec4(bits.r | bits.g | bits.b | bits.a)) >> places & most) / vec4(most);
#else
    return uintBitsToFloat(apply(floatBitsToUint(texel)));
#endif
}
#endif
