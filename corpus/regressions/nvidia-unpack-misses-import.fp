# Wrong: a second unpack from an imported buffer repeats its old contents, after a semaphore's wait
# that lists it.
# Right: Level 2 gets what OpenCL wrote. Under EXT_semaphore, the wait makes the memory of the
# buffers that it lists visible to later commands.
fencepost 1
check step witnesses=dense
timeline gl0 group=0
timeline cl0 context=0
buffer b0 16 bridge=opaque-fd on=gl0,cl0
buffer b1 16 bridge=opaque-fd on=gl0,cl0
image t2 r8ui 1d-array 65 layers=1 levels=4 on=gl0
gl0 copy b1[0:8] -> t2.level3 via=unpack
cl0 stall 20ms via=gate
gl0 signal s0 list=b0,b1 via=semaphore
cl0 wait s0 via=device
cl0 acquire b0
cl0 acquire b1
cl0 copy b0 -> b1 via=copy-buffer
cl0 release b1
cl0 signal s1 via=semaphore
cl0 flush
gl0 wait s1 list=b1 via=device
gl0 copy b1 -> t2.level2 via=unpack
end
