# Wrong: clEnqueueCopyImage between two layers of one array copies the wrong texels.
# Right: Layer 2 gets the texels of layer 1. For a 2D image array, src_origin[2] and dst_origin[2]
# of clEnqueueCopyImage are the indices of the images, and the two may be one object if the regions
# do not overlap.
fencepost 1
image t0 rgba8ui 2d-array 16x8 layers=3 on=cl0
cl0 copy t0.layer1[2:6,1:3] -> t0.layer2[10:14,1:3]
end
