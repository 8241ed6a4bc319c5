# CUDA writes, and OpenCL reads: the host waits for an event.
fencepost 1
check end
buffer o 4096 bridge=opaque-fd

gl0 signal out via=semaphore list=o
cu0 wait out
cu0 stall 5ms
cu0 fill o
cu0 signal e
cu0 wait e via=host
cl0 acquire o
cl0 check o
end
