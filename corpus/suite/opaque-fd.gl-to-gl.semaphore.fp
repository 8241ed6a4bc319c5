# GL writes, and another GL timeline reads: a semaphore orders them.
fencepost 1
check end
buffer o 4096 bridge=opaque-fd

gl0 stall 5ms
gl0 fill o via=clear
gl0 signal s via=semaphore list=o
gl1 wait s list=o
gl1 rebind o
gl1 check o
end
