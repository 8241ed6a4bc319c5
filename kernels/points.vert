// One point for each vertex or instance, on the texel that is that far into the target.
layout(location = 0) in TEXEL element;
flat out TEXEL value;

void main() {
    value = element;
    gl_Position = place_of(gl_VertexID + gl_InstanceID);
    gl_PointSize = 1.0;
}
