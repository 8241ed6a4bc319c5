// Applies a kernel to a range of 32-bit words. The two blocks may be one buffer.
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Source { uint source[]; };
layout(std430, binding = 1) buffer Target { uint target[]; };

void main() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    int i = int(group * gl_WorkGroupSize.x + gl_LocalInvocationID.x);
    if (i < extent.x)
        target[origins.z + i] = apply(uvec4(source[origins.x + i])).x;
}
