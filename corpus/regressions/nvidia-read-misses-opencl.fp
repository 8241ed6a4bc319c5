# Wrong: reading a buffer misses OpenCL's writes if GL packed pixels while the buffer was acquired.
# Right: GL reads OpenCL's bytes. After the release, GL sees what OpenCL wrote (CLGL-7).
fencepost 1
check sync
buffer b0 256 bridge=cl-gl
image t0 rg16i 2d 65x3 on=gl0
gl0 launch xor b0 k=95
gl0 barrier all
gl0 finish
cl0 acquire b0
gl0 check t0
cl0 fill b0
cl0 release b0
end
