fencepost 1
check step
profile es
timeline cu0 context=0
timeline cu1 context=0
timeline gl0 group=0
stream s yuv420 4x2 memory=pitch fifo=2 from=cu0 to=cu1
stream g argb 2x2 memory=array fifo=0 from=cu0 to=gl0
frame  u s
frame  v s
frame  w g
image  t rgba8 2d 2x2 on=gl0

cu0  fill    u.y seed=1 via=upload
cu0  release u via=present
cu0  release v via=present
cu1  acquire u via=consumer
cu1  check   u.v[0:1,0:1] via=pack
cu1  release u via=consumer
cu1  acquire v via=consumer
cu1  release v via=consumer
cu0  acquire u via=return
cu0  release w via=present
gl0  acquire w via=consumer
gl0  launch  add w -> t k=1 via=external
end
