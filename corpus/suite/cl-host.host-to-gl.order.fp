# The host writes, and GL reads: the order of issue is enough.
fencepost 1
check end
buffer o 4096 bridge=cl-host

host fill o
gl0 rebind o
gl0 check o
end
