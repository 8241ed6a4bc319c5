# Wrong: commands on an image accept a region past its last row or layer.
# Right: CL_INVALID_VALUE, which clEnqueueWriteImage gives if the region is out of bounds.
fencepost 1
image t0 rgba8ui 2d 4x4 on=cl0
cl0 fill t0[0:2,0:2] breach=target-y
end
