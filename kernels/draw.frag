// Applies a kernel to each channel of the source texel that belongs under this fragment.
layout(binding = 0) uniform SAMPLER source;
layout(location = 0) out TEXEL target;

void main() {
    target = transform(texelFetch(source, ivec2(gl_FragCoord.xy) - origins.zw + origins.xy, 0));
}
