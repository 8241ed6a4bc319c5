# Wrong: a rectangle may pass the end of a sub-buffer.
# Right: CL_INVALID_VALUE, which it gives if the region is out of bounds.
fencepost 1
buffer b0 2049 on=cl0
view w0 sub-buffer b0[0:1901]
cl0 check w0[397:400,61@6] via=rect breach=source-x
end
