# Wrong: a copy between a buffer and a 1D array refuses every layer but the first.
# Right: The copy succeeds. For a 1D image array, src_origin[1] of clEnqueueCopyImageToBuffer is the
# index of the image.
fencepost 1
image t0 r8ui 1d-array 4 layers=2 on=cl0
buffer b0 4 on=cl0
cl0 copy t0.layer1 -> b0
end
