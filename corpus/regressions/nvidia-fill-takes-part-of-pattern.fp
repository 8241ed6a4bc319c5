# Wrong: clEnqueueFillBuffer accepts a size that is no multiple of its pattern.
# Right: CL_INVALID_VALUE, which clEnqueueFillBuffer gives if the offset and the size are not
# multiples of the pattern's size.
fencepost 1
buffer b0 64 on=cl0
cl0 fill b0 type=u32 via=clear breach=alignment
end
