fencepost 1
check step witnesses=dense
timeline gl0 group=0
timeline cu0 context=0
timeline cu1 context=0
buffer b0 256 on=gl0
image  t0 rgba8ui 2d 8x8 bridge=cuda-gl on=gl0,cu0

gl0  fill    b0 seed=7 via=upload
gl0  copy    b0 -> t0 via=unpack
cu0  acquire t0
cu0  stall   1ms via=gate
cu0  launch  add t0[0:4,2:6] k=3 via=kernel
cu0  signal  e via=event
cu1  wait    e via=device
cu1  release t0
gl0  check   t0 via=read-pixels
end
