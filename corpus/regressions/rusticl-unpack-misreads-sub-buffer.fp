# Wrong: clEnqueueCopyBufferToImage reads the wrong bytes of a sub-buffer that has an origin.
# Right: t0 gets bytes 512 to 527 of b0. A sub-buffer's offsets count from its origin
# (clCreateSubBuffer).
fencepost 1
buffer b0 2048 on=cl0
image t0 rgba8ui 2d 4x1 on=cl0
view w0 sub-buffer b0[512:528]
cl0 copy w0 -> t0
end
