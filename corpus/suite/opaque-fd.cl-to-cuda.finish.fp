# OpenCL writes, and CUDA reads: clFinish.
fencepost 1
check end
buffer o 4096 bridge=opaque-fd

gl0 signal out via=semaphore list=o
cl0 wait out
cl0 acquire o
cl0 stall 5ms
cl0 fill o
cl0 release o
cl0 finish
cu0 check o
end
