# One EGLImage in three APIs, and a dma-buf.
fencepost 1
image t rgba8 2d 4x4 bridge=cuda-egl,cl-egl
image d rgba8 2d 4x4 bridge=dma-buf

host fill    d via=mmap
cu0  fill    t
cu0  signal  e
gl0  wait    e
gl0  copy    d -> t via=blit
gl0  signal  n via=native-fence
gl0  signal  f via=egl-fence
gl0  flush
cl0  wait    f via=list
cl0  acquire t
cl0  launch  xor t via=read-write
gl0  wait    n via=poll
host fill    d via=map
end
