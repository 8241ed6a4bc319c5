# Wrong: clEnqueueCopyImageToBuffer crashes on an image over a buffer.
# Right: b1 gets the bytes of b0. clEnqueueCopyImageToBuffer refuses a 1D image buffer only if its
# target is the buffer under it.
fencepost 1
buffer b0 16 on=cl0
buffer b1 16 on=cl0
view w0 buffer-image b0 rgba8ui
cl0 copy w0 -> b1
end
