# GL writes, and the host reads: glFinish.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=dma-buf

gl0 stall 5ms
gl0 fill o via=clear-attachment
gl0 finish
host check o
end
