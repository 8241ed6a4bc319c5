# Planar frames round a stream, and ARGB ones to GL.
fencepost 1
profile es
stream s yuv420 4x2 memory=pitch fifo=2 from=cu0 to=cu1
frame  u s
frame  v s
stream g argb 2x2 fifo=0 from=cu0 to=gl0
frame  w g
image  t rgba8 2d 2x2

cu0 fill    u.y
cu0 release u via=present
cu0 release v
cu1 acquire u
cu1 check   u.v[0:1,0:1]
cu1 release u
cu1 acquire v
cu1 release v
cu0 acquire u via=return
cu0 release w
gl0 acquire w
gl0 launch  add w -> t via=external
end
