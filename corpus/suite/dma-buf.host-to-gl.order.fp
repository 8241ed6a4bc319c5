# The host writes, and GL reads: the order of issue is enough.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=dma-buf

host fill o
gl0 rebind o
gl0 check o
end
