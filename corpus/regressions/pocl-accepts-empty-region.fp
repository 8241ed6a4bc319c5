# Wrong: a rectangle copy, and every command on an image, accepts a region of width 0.
# Right: CL_INVALID_VALUE, which clEnqueueCopyBufferRect gives if any element of its region is 0.
fencepost 1
buffer b0 16 on=cl0
buffer b1 16 on=cl0
cl0 copy b0[0:4,2@8] -> b1[0:4,2@8] via=rect breach=size
end
