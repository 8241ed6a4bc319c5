# CUDA writes, and GL reads: cuStreamSynchronize, before another stream unmaps.
fencepost 1
check end
buffer o 4096 bridge=cuda-gl

cu0 acquire o
cu0 stall 5ms
cu0 fill o
cu0 finish via=stream
cu1 release o
gl0 rebind o
gl0 check o
end
