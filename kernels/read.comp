// Copies rows of an image into a buffer, with the bits of each channel in a word of their own.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform SAMPLER source;
layout(std430, binding = 0) writeonly buffer Target { uvec4 target[]; };

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, extent)))
        return;
    TEXEL texel = texelFetch(source, origins.xy + at, 0);
#if CHANNEL == 2
    texel = texel * float(kernel.z) + 0.5;
#endif
    target[at.y * extent.x + at.x] = uvec4(texel) & kernel.z;
}
