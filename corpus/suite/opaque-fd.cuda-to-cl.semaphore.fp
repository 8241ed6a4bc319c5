# CUDA writes, and OpenCL reads: a semaphore orders them.
fencepost 1
check end
buffer o 4096 bridge=opaque-fd

gl0 signal out via=semaphore list=o
cu0 wait out
cu0 stall 5ms
cu0 fill o
cu0 signal s via=semaphore
cl0 wait s
cl0 acquire o
cl0 check o
end
