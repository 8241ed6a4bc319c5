# Wrong: clEnqueueMapImage accepts a region past the end of an image over a longer buffer.
# Right: CL_INVALID_VALUE, which it gives if the region is out of the image's bounds.
fencepost 1
buffer b0 17 on=cl0
view w0 buffer-image b0[0:16] r8ui
cl0 fill w0 via=map breach=target-x
end
