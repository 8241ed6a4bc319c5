# GL writes, and CUDA reads: a semaphore orders them.
fencepost 1
check end
buffer o 4096 bridge=opaque-fd

gl0 stall 5ms
gl0 fill o via=clear
gl0 signal out via=semaphore list=o
cu0 wait out
cu0 check o
end
