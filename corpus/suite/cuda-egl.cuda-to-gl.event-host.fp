# CUDA writes, and GL reads: the host waits for an event.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=cuda-egl

cu0 stall 5ms
cu0 fill o
cu0 signal e
cu0 wait e via=host
gl0 rebind o
gl0 check o
end
