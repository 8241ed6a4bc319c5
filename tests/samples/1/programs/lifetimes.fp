fencepost 1
check step
timeline gl0 group=0
timeline cl0 context=0
timeline gl1 group=0
buffer a 64 bridge=gl-gl on=gl0
buffer b 64 on=gl0
image  t rgba8ui 2d 4x4 storage=mutable bridge=gl-gl on=gl0
buffer c 64 on=cl0
buffer d 64 on=cl0
image  u rgba8ui 2d 4x4 on=cl0

repeat 2
  gl0  copy    a -> b via=copy-buffer
  gl0  fill    a seed=3 via=respecify
  gl0  copy    a -> t via=unpack
  gl0  fill    a seed=5 via=recreate
  gl0  copy    t -> b via=pack
  gl0  fill    t seed=7 via=respecify
  gl0  signal  f via=fence
  gl0  flush
  gl1  wait    f via=device
  gl1  check   t via=read-pixels
  gl1  fill    t seed=12 via=recreate
  gl1  check   a via=copy-buffer
  gl1  finish
  cl0  stall   20ms via=gate
  cl0  copy    c -> u via=unpack
  cl0  fill    c seed=17 via=recreate
  cl0  copy    u -> d via=pack
  cl0  fill    u seed=19 via=recreate
done
end
