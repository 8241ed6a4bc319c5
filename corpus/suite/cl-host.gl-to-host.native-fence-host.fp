# GL writes, and the host reads: the host waits for a native fence.
fencepost 1
check end
buffer o 4096 bridge=cl-host

gl0 stall 5ms
gl0 fill o via=clear
gl0 signal f via=native-fence
gl0 flush
gl0 wait f via=host
host check o
end
