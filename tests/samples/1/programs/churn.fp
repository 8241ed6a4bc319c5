fencepost 1
check step
timeline cl0 context=0
timeline gl0 group=0
buffer a 256 on=cl0
buffer b 256 on=cl0
buffer c 64 bridge=gl-gl on=gl0
image  t rgba8ui 2d 4x4 on=gl0
view   v sub-buffer a[0:64]
view   w texture-view t r32ui

cl0  stall   20ms via=gate
cl0  launch  add v k=1 type=u32 via=kernel
cl0  launch  add v k=2 type=u32 via=kernel churn=view
cl0  copy    a -> b via=copy-buffer churn=queue
cl0  launch  xor b k=5 type=u32 via=kernel churn=early-event
cl0  launch  add b k=7 type=u32 via=kernel churn=late-event
cl0  check   b via=copy-buffer churn=late-failure
gl0  launch  add w k=1 via=compute
gl0  barrier all
gl0  launch  add w k=1 via=compute churn=view
gl0  barrier all
gl0  copy    t -> c via=pack churn=context
gl0  barrier all
gl0  launch  add c k=1 type=u32 via=compute churn=context
gl0  barrier all
gl0  check   c via=copy-buffer
end
