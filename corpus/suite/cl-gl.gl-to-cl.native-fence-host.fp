# GL writes, and OpenCL reads: the host waits for a native fence.
fencepost 1
check end
buffer o 4096 bridge=cl-gl

gl0 stall 5ms
gl0 fill o via=clear
gl0 signal f via=native-fence
gl0 flush
gl0 wait f via=host
cl0 acquire o
cl0 check o
end
