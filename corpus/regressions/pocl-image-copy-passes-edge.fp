# Wrong: a copy to or from an image accepts a region past the edge of a row or a layer.
# Right: CL_INVALID_VALUE, which clEnqueueCopyImage gives if origin + region is outside the image.
fencepost 1
image t0 rgba8ui 2d 4x4 on=cl0
image t1 rgba8ui 2d 4x4 on=cl0
cl0 copy t0[0:2,0:2] -> t1[0:2,0:2] breach=target-x
end
