# CUDA writes, and OpenCL reads: cuStreamSynchronize.
fencepost 1
check end
buffer o 4096 bridge=opaque-fd

gl0 signal out via=semaphore list=o
cu0 wait out
cu0 stall 5ms
cu0 fill o
cu0 finish via=stream
cl0 acquire o
cl0 check o
end
