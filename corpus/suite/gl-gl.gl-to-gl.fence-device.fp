# GL writes, and another GL timeline reads: the reader waits for a GL fence.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=gl-gl

gl0 stall 5ms
gl0 fill o via=clear-attachment
gl0 signal f via=fence
gl0 flush
gl1 wait f via=device
gl1 rebind o
gl1 check o
end
