// Applies a kernel to some channels of the source texel that belongs under this fragment.
// SHAPE is the sampler's: 0 for 2D, 1 for an array and 2 for 3D.
layout(binding = 1) uniform highp SHAPED_SAMPLER source;
// The source region's width and height, its layer, and its level * 4 + its first channel.
layout(location = 3) uniform ivec4 sampled;
layout(location = 0) out TEXEL target;

void main() {
    int level = sampled.w / 4;
    ivec2 at = origins.xy + (ivec2(gl_FragCoord.xy) - origins.zw) * sampled.xy / extent;
    vec2 centre = (vec2(at) + 0.5) / vec2(textureSize(source, level).xy);
#if SHAPE == 0
    TEXEL texel = textureLod(source, centre, float(level));
#elif SHAPE == 1
    TEXEL texel = textureLod(source, vec3(centre, sampled.z), float(level));
#else
    float depth = (float(sampled.z) + 0.5) / float(textureSize(source, level).z);
    TEXEL texel = textureLod(source, vec3(centre, depth), float(level));
#endif
    int first = sampled.w % 4;
    target = transform(first == 0 ? texel : first == 1 ? texel.gbar : first == 2 ? texel.barg : texel.argb);
}
