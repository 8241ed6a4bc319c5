# GL writes, and CUDA reads: the host waits for an EGL fence, with the flush bit.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=cuda-egl

gl0 stall 5ms
gl0 fill o via=clear-attachment
gl0 signal f via=egl-fence
gl0 wait f via=host-flush
cu0 check o
end
