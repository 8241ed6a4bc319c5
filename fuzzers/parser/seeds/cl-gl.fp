# Linked waits, an implicit acquire and joined launches.
fencepost 1
buffer a 64 bridge=cl-gl,cuda-gl access=read-only
buffer b 64 bridge=cl-gl access=write-only
buffer c 64

gl0 fill    a via=map
gl0 signal  f
gl0 flush
cl0 wait    f via=list
cl0 acquire a
cl0 acquire b via=implicit
cl0 launch  add a -> c type=i64x2 via=with-next
cl0 launch  add a -> b k=2 type=i64x2
cl0 release b
cl0 signal  e via=last-command
cl0 flush
gl0 wait    e via=device
gl0 check   b via=map
end
