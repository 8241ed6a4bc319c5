# GL writes, and OpenCL reads: the host waits for a GL fence.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=cl-egl

gl0 stall 5ms
gl0 fill o via=clear-attachment
gl0 signal f via=fence
gl0 flush
gl0 wait f via=host
cl0 acquire o
cl0 check o
end
