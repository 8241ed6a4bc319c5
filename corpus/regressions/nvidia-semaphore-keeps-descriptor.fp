# Wrong: a descriptor stays open after OpenCL has imported and released semaphores.
# Right: The process holds no more descriptors after a run than before it. Under
# cl_khr_external_semaphore, an import passes the descriptor to the implementation.
fencepost 1
check end
leaks measured
buffer b0 256 bridge=opaque-fd
gl0 signal s0 via=semaphore list=b0
cl0 wait s0
cl0 acquire b0
cl0 fill b0
cl0 release b0
cl0 signal s1 via=semaphore
cl0 flush
gl0 wait s1 list=b0
end
