// Applies a kernel to each channel of the texel that is as far into the uniform block as this
// fragment is into the target.
layout(std140, binding = 0) uniform Block {
    uvec4 words[16];
};
// The bytes in a texel and in a channel, and where in the block the first texel is.
layout(location = 3) uniform ivec4 sizes;
layout(location = 0) out TEXEL target;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) - origins.zw;
    uvec4 bits;
    for (int i = 0; i < 4; i++) {
        int offset = sizes.z + (at.y * extent.x + at.x) * sizes.x + i * sizes.y % sizes.x;
        bits[i] = words[offset / 16][offset / 4 % 4] >> offset % 4 * 8;
    }
    target = transform(from_bits(bits));
}
