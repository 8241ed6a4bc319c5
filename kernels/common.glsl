// Precedes every shader. CHANNEL is 0 for unsigned, 1 for signed and 2 for normalized texels.
precision highp float;
precision highp int;

layout(location = 0) uniform ivec4 origins; // of the source, then of the target
layout(location = 1) uniform ivec2 extent;
layout(location = 2) uniform uvec3 kernel; // whether to xor, the constant, the mask of a channel

uvec4 apply(uvec4 bits) {
    return (kernel.x != 0u ? bits ^ kernel.y : bits + kernel.y) & kernel.z;
}

#if CHANNEL == 0
#define TEXEL uvec4
#define SAMPLER highp usampler2D
TEXEL transform(TEXEL texel) {
    return apply(texel);
}
#elif CHANNEL == 1
#define TEXEL ivec4
#define SAMPLER highp isampler2D
TEXEL transform(TEXEL texel) {
    uint top = kernel.z ^ (kernel.z >> 1);
    return ivec4((apply(uvec4(texel)) ^ top) - top);
}
#else
#define TEXEL vec4
#define SAMPLER highp sampler2D
TEXEL transform(TEXEL texel) {
    return vec4(apply(uvec4(texel * float(kernel.z) + 0.5))) / float(kernel.z);
}
#endif
