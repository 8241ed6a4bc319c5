# GL writes, and OpenCL reads: glFinish.
fencepost 1
check end
buffer o 4096 bridge=cl-host

gl0 stall 5ms
gl0 fill o via=clear
gl0 finish
cl0 acquire o
cl0 check o
end
