# Wrong: clEnqueueCopyBuffer accepts a target that is its source.
# Right: CL_MEM_COPY_OVERLAP, which clEnqueueCopyBuffer gives if src_offset <= dst_offset <=
# src_offset + size - 1 in one buffer.
fencepost 1
buffer b0 64 on=cl0
cl0 copy b0[0:1] -> b0[32:33] breach=overlap
end
