# GL writes, and CUDA reads: the host waits for a native fence.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=cuda-egl

gl0 stall 5ms
gl0 fill o via=clear-attachment
gl0 signal f via=native-fence
gl0 flush
gl0 wait f via=host
cu0 check o
end
