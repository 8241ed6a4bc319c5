# CUDA writes, and GL reads: cuStreamSynchronize.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=cuda-egl

cu0 stall 5ms
cu0 fill o
cu0 finish via=stream
gl0 rebind o
gl0 check o
end
