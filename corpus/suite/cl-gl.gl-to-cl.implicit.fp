# GL writes, and OpenCL reads: the acquire orders them.
fencepost 1
check end
buffer o 4096 bridge=cl-gl

gl0 stall 5ms
gl0 fill o via=clear
cl0 acquire o via=implicit
cl0 check o
end
