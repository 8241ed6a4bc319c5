// Applies a kernel to each channel of a rectangle. The two images may be one texture. UNIT is their
// type, and COORDINATES those that it has.
layout(local_size_x = 8, local_size_y = 8) in;
layout(FORMAT, binding = 0) readonly uniform highp UNIT source;
layout(FORMAT, binding = 1) writeonly uniform highp UNIT target;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(at, extent)))
        imageStore(target, (origins.zw + at).COORDINATES,
                   transform(imageLoad(source, (origins.xy + at).COORDINATES)));
}
