# GL writes, and another GL timeline reads: glFinish.
fencepost 1
check end
timeline gl0 group=0
timeline gl1 group=1
image o rgba8 2d 32x32 bridge=dma-buf

gl0 stall 5ms
gl0 fill o via=clear-attachment
gl0 finish
gl1 rebind o
gl1 check o
end
