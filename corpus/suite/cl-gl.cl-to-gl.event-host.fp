# OpenCL writes, and GL reads: the host waits for an event.
fencepost 1
check end
buffer o 4096 bridge=cl-gl

cl0 acquire o
cl0 stall 5ms
cl0 fill o
cl0 release o
cl0 signal e via=last-command
cl0 wait e via=host
gl0 rebind o
gl0 check o
end
