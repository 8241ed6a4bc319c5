# Wrong: clEnqueueCopyBuffer accepts a source range that leaves its sub-buffer but not the buffer
# under it.
# Right: CL_INVALID_VALUE, which it gives if the range requires accessing elements outside the
# source.
fencepost 1
buffer b0 256 on=cl0
view w0 sub-buffer b0[128:144]
buffer b1 16 on=cl0
cl0 copy w0 -> b1 breach=source-x
end
