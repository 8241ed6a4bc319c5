# Wrong: clReleaseMemObject crashes on overlapping sub-buffers, once both have been used.
# Right: Both are released. clCreateSubBuffer allows sub-buffers that overlap, and leaves only their
# concurrent use undefined.
fencepost 1
check end
buffer b0 63 bridge=cl-host
buffer b1 64 on=cl0
view w0 sub-buffer b0[0:14]
view w1 sub-buffer b0[0:12]
cl0 acquire b0
cl0 copy w0 -> b1[0:14]
cl0 copy b1[0:12] -> w1
cl0 release b0
end
