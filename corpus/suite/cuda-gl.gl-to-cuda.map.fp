# GL writes, and CUDA reads: the map orders them.
fencepost 1
check end
buffer o 4096 bridge=cuda-gl

gl0 stall 5ms
gl0 fill o via=clear
cu0 acquire o
cu0 check o
end
