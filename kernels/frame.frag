// The same as draw.frag, for a stream's frame. ARGB is stored as blue, green, red and alpha, and
// the swizzle puts what was sampled back into that order.
layout(binding = 0) uniform highp samplerExternalOES source;
layout(location = 0) out vec4 target;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) - origins.zw + origins.xy;
    target = transform(texelFetch(source, at, 0).bgra);
}
