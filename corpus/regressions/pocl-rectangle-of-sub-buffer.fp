# Wrong: a rectangle copy, or a copy to an image, crashes if its source is a sub-buffer.
# Right: b1 gets bytes 128 to 143 of b0. clEnqueueCopyBufferRect takes an aligned sub-buffer as it
# does any buffer.
fencepost 1
buffer b0 256 on=cl0
view w0 sub-buffer b0[128:144]
buffer b1 16 on=cl0
cl0 copy w0 -> b1 via=rect
end
