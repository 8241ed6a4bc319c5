# Wrong: commands crash on, or accept, an offset with which offset + size wraps round.
# Right: CL_INVALID_VALUE, which clEnqueueFillBuffer gives if the range requires accessing elements
# outside the buffer.
fencepost 1
buffer b0 64 on=cl0
cl0 fill b0[0:16] via=clear breach=target-before
end
