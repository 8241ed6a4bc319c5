// One point for each index, on the texel that is that far into the target.
layout(points) in;
layout(points, max_vertices = 1) out;
flat in uint index[];
flat out TEXEL value;

void main() {
    value = from_bits(uvec4(index[0]));
    gl_Position = place_of(gl_PrimitiveIDIn);
    EmitVertex();
}
