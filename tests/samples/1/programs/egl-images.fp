fencepost 1
check step
timeline cu0 context=0
timeline gl0 group=0
timeline cl0 context=0
image  t rgba8 2d 4x4 bridge=cuda-egl,cl-egl on=gl0,cl0,cu0
image  d rgba8 2d 4x4 bridge=dma-buf on=gl0

host fill    d seed=1 via=mmap
cu0  fill    t seed=2 via=upload
cu0  signal  e via=event
gl0  wait    e via=device
gl0  copy    d -> t via=blit
gl0  signal  n via=native-fence
gl0  signal  f via=egl-fence
gl0  flush
cl0  wait    f via=list
cl0  acquire t
cl0  launch  xor t k=1 via=read-write
gl0  wait    n via=poll
host fill    d seed=13 via=map
end
