# GL writes, and CUDA reads: the host waits for a native fence.
# The context that maps is not the one that wrote.
fencepost 1
check end
buffer o 4096 bridge=cuda-gl on=gl0,cu0

gl1 stall 5ms
gl1 fill o via=clear
gl1 signal f via=native-fence
gl1 flush
gl1 wait f via=host
gl0 rebind o
cu0 acquire o
cu0 check o
end
