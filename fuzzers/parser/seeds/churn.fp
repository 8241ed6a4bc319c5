# Views, queues, contexts and user events that come and go while work is pending.
fencepost 1
buffer a 256 on=cl0
buffer b 256 on=cl0
view   v sub-buffer a[0:64]
buffer c 64 bridge=gl-gl on=gl0
image  t rgba8ui 2d 4x4 on=gl0
view   w texture-view t r32ui

cl0  stall   20ms
cl0  launch  add v k=1
cl0  launch  add v k=2 churn=view
cl0  copy    a -> b churn=queue
cl0  launch  xor b k=5 churn=early-event
cl0  launch  add b k=7 churn=late-event
cl0  check   b churn=late-failure
gl0  launch  add w via=compute
gl0  barrier all
gl0  launch  add w via=compute churn=view
gl0  barrier all
gl0  copy    t -> c via=pack churn=context
gl0  barrier all
gl0  launch  add c churn=context
gl0  barrier all
gl0  check   c
end
