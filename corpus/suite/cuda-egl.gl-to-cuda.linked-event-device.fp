# GL writes, and CUDA reads: the reader waits for an event made from an EGL fence.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=cuda-egl

gl0 stall 5ms
gl0 fill o via=clear-attachment
gl0 signal f via=egl-fence
gl0 flush
cu0 wait f via=device
cu0 check o
end
