# Wrong: a copy between an image and a buffer accepts a range past the end of the buffer.
# Right: CL_INVALID_VALUE, which clEnqueueCopyBufferToImage gives if its range is outside the
# buffer.
fencepost 1
buffer b0 16 on=cl0
image t0 rgba8ui 2d 4x1 on=cl0
cl0 copy b0 -> t0 breach=source-x
end
