# Wrong: clEnqueueCopyImage accepts a target that overlaps its source.
# Right: CL_MEM_COPY_OVERLAP, which it gives if the two regions of one image overlap.
fencepost 1
image t0 rgba8ui 2d 4x1 on=cl0
cl0 copy t0[0:2,0:1] -> t0[2:4,0:1] breach=overlap
end
