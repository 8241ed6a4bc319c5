# Wrong: clEnqueueCopyBufferRect copies the padding too, if there are as many rows as the pitch has
# bytes.
# Right: only the first 4 bytes of each row of b1 change. The region of clEnqueueCopyBufferRect
# gives a row's width.
fencepost 1
buffer b0 64 on=cl0
buffer b1 64 on=cl0
cl0 copy b0[0:4,8@8] -> b1[0:4,8@8] via=rect
end
