# GL writes, and OpenCL reads: the acquire waits for an event made from an EGL fence.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=cl-egl

gl0 stall 5ms
gl0 fill o via=clear-attachment
gl0 signal f via=egl-fence
gl0 flush
cl0 wait f via=list
cl0 acquire o
cl0 check o
end
