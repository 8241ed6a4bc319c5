// Passes an index on as a texel's bits.
flat out uint index;

void main() {
    index = uint(gl_VertexID);
}
