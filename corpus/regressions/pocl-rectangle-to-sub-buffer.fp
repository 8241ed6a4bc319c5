# Wrong: a rectangle copy, or a copy from an image, crashes if its target is a sub-buffer.
# Right: Bytes 128 to 143 of b0 get the image. clEnqueueCopyImageToBuffer takes an aligned sub-
# buffer as it does any buffer.
fencepost 1
buffer b0 256 on=cl0
view w0 sub-buffer b0[128:144]
image t0 rgba8ui 2d 4x1 on=cl0
cl0 copy t0 -> w0
end
