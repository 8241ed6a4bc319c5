fencepost 1
check step
timeline gl0 group=0
timeline cu0 context=0
timeline cl0 context=0
buffer b 64 bridge=opaque-fd on=gl0,cl0,cu0
image  t rgba8ui 2d 4x4 bridge=opaque-fd on=gl0,cu0
buffer m 16 bridge=opaque-fd share=mapped on=gl0

host fill    m seed=1 via=pointer
gl0  copy    m -> b[16:32] via=copy-buffer
gl0  signal  s list=b,t via=semaphore
cu0  wait    s via=device
cu0  copy    b -> t via=unpack
cu0  signal  r via=semaphore
cl0  wait    r via=device
cl0  acquire b
cl0  launch  add b k=2 type=f32x4 via=kernel
cl0  release b
cl0  signal  q via=semaphore
cl0  flush
gl0  wait    q list=t,b via=device
end
