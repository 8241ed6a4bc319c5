// Takes time: each round needs the last, and no compiler can fold them.
layout(location = 0) out TEXEL target;

void main() {
    uint state = uint(gl_FragCoord.x) + (uint(gl_FragCoord.y) << 8);
    for (uint left = kernel.y; left != 0u; left--)
        state = (state ^ (state >> 15)) * 0x2c1b3c6du + left;
    target = TEXEL(float(state >> 24) / 255.0);
}
