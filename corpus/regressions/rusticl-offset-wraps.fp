# Wrong: commands accept an offset or origin with which offset + size wraps round.
# Right: CL_INVALID_VALUE, which clEnqueueCopyBuffer gives if the range requires accessing elements
# outside the buffer.
fencepost 1
buffer b0 16 on=cl0
buffer b1 16 on=cl0
cl0 copy b0 -> b1 breach=source-before
end
