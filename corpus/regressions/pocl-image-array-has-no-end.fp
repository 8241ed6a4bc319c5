# Wrong: an upload to an image array, or a fill of one, accepts a layer past its last.
# Right: CL_INVALID_VALUE, which clEnqueueWriteImage gives if the region is out of bounds.
fencepost 1
image t0 r8ui 1d-array 1 layers=2 on=cl0
cl0 fill t0 breach=target-layer
end
