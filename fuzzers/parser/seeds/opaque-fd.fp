# Two objects pass from GL through CUDA and OpenCL, and a third to the host.
fencepost 1
buffer b 64 bridge=opaque-fd
image  t rgba8ui 2d 4x4 bridge=opaque-fd
buffer m 16 bridge=opaque-fd share=mapped

host fill    m
gl0  copy    m -> b[16:32]
gl0  signal  s via=semaphore list=b,t
cu0  wait    s
cu0  copy    b -> t
cu0  signal  r via=semaphore
cl0  wait    r
cl0  acquire b
cl0  launch  add b k=2 type=f32x4
cl0  release b
cl0  signal  q via=semaphore
cl0  flush
gl0  wait    q list=t,b
end
