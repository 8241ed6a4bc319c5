# Wrong: clEnqueueCopyImage from a 1D array exchanges the row and the layer of its target.
# Right: row 0 of layer 1 gets the texels. The dst_origin of clEnqueueCopyImage has its meaning from
# the target's type. OpenCL 1.2 does not list this pair of types, and later versions allow any.
fencepost 1
image t0 rgba8ui 1d-array 4 layers=1 on=cl0
image t1 rgba8ui 2d-array 4x2 layers=2 on=cl0
cl0 copy t0 -> t1.layer1[0:4,0:1]
end
