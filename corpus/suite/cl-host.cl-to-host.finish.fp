# OpenCL writes, and the host reads: clFinish.
fencepost 1
check end
buffer o 4096 bridge=cl-host

cl0 acquire o
cl0 stall 5ms
cl0 fill o
cl0 release o
cl0 finish
host check o
end
