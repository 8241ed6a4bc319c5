// Applies a kernel to each channel of its point's value.
flat in TEXEL value;
layout(location = 0) out TEXEL target;

void main() {
    target = transform(value);
}
