# GL writes, and the host reads: the host waits for a GL fence.
fencepost 1
check end
image o rgba8 2d 32x32 bridge=opaque-fd share=mapped

gl0 stall 5ms
gl0 fill o via=clear-attachment
gl0 signal f via=fence
gl0 flush
gl0 wait f via=host
host check o
end
