fencepost 1
check step
timeline gl0 group=0
timeline cl0 context=0
timeline cu0 context=0
buffer a 64 bridge=cuda-gl,cl-gl access=read-only on=gl0,cl0,cu0
buffer b 64 bridge=cl-gl access=write-only on=gl0,cl0
buffer c 64 on=cl0

gl0  fill    a seed=1 via=map
gl0  signal  f via=fence
gl0  flush
cl0  wait    f via=list
cl0  acquire a via=explicit
cl0  acquire b via=implicit
cl0  launch  add a -> c k=1 type=i64x2 via=with-next
cl0  launch  add a -> b k=2 type=i64x2 via=kernel
cl0  release b via=explicit
cl0  signal  e via=last-command
cl0  flush
gl0  wait    e via=device
gl0  check   b via=map
end
