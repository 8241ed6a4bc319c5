# GL writes, and OpenCL reads: the acquire waits for an event made from a GL fence.
fencepost 1
check end
buffer o 4096 bridge=cl-gl

gl0 stall 5ms
gl0 fill o via=clear
gl0 signal f via=fence
gl0 flush
cl0 wait f via=list
cl0 acquire o
cl0 check o
end
