# Wrong: a rectangle of a buffer is refused unless the padding after its last row is in the buffer
# too.
# Right: The copy succeeds. clEnqueueCopyBufferRect gives CL_INVALID_VALUE only if the region
# requires accessing elements outside a buffer, and its last byte is the buffer's last.
fencepost 1
buffer b0 8 on=cl0
buffer b1 12 on=cl0
cl0 copy b0[0:4,2@4] -> b1[0:4,2@8] via=rect
end
