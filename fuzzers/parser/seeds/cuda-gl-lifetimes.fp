# New storage under a registration, every flag, and invalid calls for the parts of a mapping.
fencepost 1
buffer b 256 bridge=cuda-gl
image  t rgba8ui 2d 8x8 storage=mutable bridge=cuda-gl
buffer r 256 bridge=cuda-gl flag=register-read-only
image  m rgba8ui 2d 8x8 bridge=cuda-gl flag=map-read-only
image  g rgba8ui 2d 8x8 bridge=cuda-gl flag=gather
image  n rgba8ui 2d 8x8 bridge=cuda-gl flag=no-surface
view   w buffer-texture r r32ui

gl0 launch  add w
gl0 barrier all
cu0 acquire r
cu0 acquire m breach=mapped-level
cu0 acquire g breach=mapped-layer
cu0 acquire n
cu0 copy    r -> g
cu0 copy    g -> n
repeat 2
  cu0 acquire b
  cu0 acquire t
  cu0 fill    b churn=discard
  cu0 fill    t churn=discard
  cu0 launch  add m -> t
  cu0 release b
  cu0 release t
  gl0 fill    b via=respecify
  gl0 fill    t via=recreate
  cu0 acquire b
  cu0 acquire t
  cu0 check   b
  cu0 check   t
  cu0 release b
  cu0 release t
  gl0 fill    b via=recreate
  gl0 fill    t via=respecify
done
end
