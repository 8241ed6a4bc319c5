# GL, CUDA on two streams, and GL again.
fencepost 1
check step witnesses=dense
buffer b0 256
image  t0 rgba8ui 2d 8x8 bridge=cuda-gl

gl0 fill    b0 seed=7
gl0 copy    b0 -> t0 via=unpack
cu0 acquire t0
cu0 stall   1ms
cu0 launch  add t0[0:4,2:6] k=3
cu0 signal  e
cu1 wait    e
cu1 release t0
gl0 check   t0 via=read-pixels
end
