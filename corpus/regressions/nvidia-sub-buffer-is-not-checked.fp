# Wrong: clCreateSubBuffer accepts a region that passes the end of its buffer, and an origin that is
# not aligned.
# Right: CL_INVALID_VALUE, which clCreateSubBuffer gives if the region is out of bounds in the
# buffer.
fencepost 1
buffer b0 2048 on=cl0
view w0 sub-buffer b0[512:768]
cl0 fill w0 churn=view breach=view-end
end
