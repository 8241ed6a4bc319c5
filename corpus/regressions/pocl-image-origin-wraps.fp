# Wrong: an upload to an image, or a fill of one, accepts an origin with which origin + region wraps
# round.
# Right: CL_INVALID_VALUE, which clEnqueueWriteImage gives if the region is out of bounds.
fencepost 1
image t0 rgba8ui 2d 4x4 on=cl0
cl0 fill t0[0:2,1:2] breach=target-before
end
