# Objects that get new storage, or are destroyed and made again, while steps still use the old.
fencepost 1
buffer a 64 bridge=gl-gl on=gl0
buffer b 64 on=gl0
image  t rgba8ui 2d 4x4 storage=mutable bridge=gl-gl on=gl0
buffer c 64 on=cl0
buffer d 64 on=cl0
image  u rgba8ui 2d 4x4 on=cl0
buffer h 64 bridge=cl-host on=gl0,cl0

repeat 2
  gl0  copy    a -> b
  gl0  fill    a via=respecify
  gl0  copy    a -> t
  gl0  fill    a via=recreate
  gl0  copy    t -> b
  gl0  fill    t via=respecify
  gl0  signal  f
  gl0  flush
  gl1  wait    f
  gl1  check   t
  gl1  fill    t via=recreate
  gl1  check   a
  gl1  finish
  cl0  stall   20ms
  cl0  copy    c -> u
  cl0  fill    c via=recreate
  cl0  copy    u -> d
  cl0  fill    u via=recreate
  gl0  copy    h -> b
  gl0  fill    h via=recreate
  gl0  finish
  cl0  acquire h
  cl0  launch  add h
  cl0  release h
  cl0  signal  e via=last-command
  cl0  wait    e via=host
  host check   h
  gl0  rebind  h
done
end
