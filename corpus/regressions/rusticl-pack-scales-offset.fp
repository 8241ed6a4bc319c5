# Wrong: clEnqueueCopyImageToBuffer multiplies its offset by the texel size, and can overrun.
# Right: bytes 16 to 31 of b0 get the image. The dst_offset of clEnqueueCopyImageToBuffer is where
# the copy begins.
fencepost 1
buffer b0 128 on=cl0
image t0 rgba8ui 2d 4x1 on=cl0
cl0 copy t0 -> b0[16:32]
end
