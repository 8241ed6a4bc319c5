# OpenCL writes, and GL reads: the release orders them.
fencepost 1
check end
buffer o 4096 bridge=cl-gl

cl0 acquire o via=implicit
cl0 stall 5ms
cl0 fill o
cl0 release o via=implicit
gl0 rebind o
gl0 check o
end
