# The host writes, and OpenCL reads: the order of issue is enough.
fencepost 1
check end
buffer o 4096 bridge=cl-host

host fill o
cl0 acquire o
cl0 check o
end
