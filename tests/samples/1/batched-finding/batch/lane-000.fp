fencepost 1
check step
salt 0xa1af020a26ec9afd
timeline gl0 group=0
timeline cl0 context=0
timeline cl1 context=0
buffer b0 292 bridge=cl-host on=gl0,cl0
buffer b1 512 bridge=cl-host on=gl0,cl1
buffer b2 257 bridge=cl-host on=gl0,cl0
buffer b3 512 bridge=cl-host on=gl0,cl0
view   w0 sub-buffer b3[128:512]
view   w1 sub-buffer b3
view   w2 buffer-texture b0[128:292] rg16i
view   w3 sub-buffer b1[256:512]
view   w4 sub-buffer b1[128:512]

cl0  acquire b2
cl0  launch  xor b2[0:40] k=3 type=u16 via=kernel
cl0  acquire b3
cl0  fill    w0[0:381] seed=754659 type=u8 via=clear
cl0  copy    b2[136:257] -> w0[263:384] via=copy-buffer
cl0  signal  e0 via=last-command
cl0  flush
cl1  wait    e0 via=device
cl1  launch  add b2[20:28] -> w1[0:8] k=87 type=u32 via=kernel
cl1  finish
cl0  check   w0 via=read
cl0  release b3
cl0  finish
host check   b3 via=pointer
gl0  fill    b3[137:497] seed=919794 via=upload
gl0  finish
cl1  acquire b1
cl1  signal  e1 via=marker
cl1  flush
cl0  wait    e1 via=list
cl0  finish
host check   b3[0:52] via=pointer
cl1  acquire b3
cl1  acquire b0
cl1  signal  e2 via=marker
cl1  flush
cl0  wait    e2 via=device
cl0  copy    b1[511:512] -> w0[0:1] via=copy-buffer
cl0  finish
cl1  launch  xor w0[19:275] -> w3 k=221 type=u8 via=kernel
cl1  release b1
cl1  launch  xor w0[19:275] -> b0[0:256] k=223 type=u8 via=kernel
cl1  release b3
cl1  signal  e3 via=last-command
cl1  wait    e3 via=host
gl0  copy    b1 -> b3 via=copy-buffer
gl0  barrier shader-storage
gl0  launch  xor b3 -> b1 k=1167719941 type=u32 via=compute
gl0  barrier all
gl0  signal  f4 via=fence
gl0  wait    f4 via=host-flush
cl0  acquire b1
cl0  acquire b3
cl0  copy    b1[1:510] -> w1[1:510] via=copy-buffer
cl0  copy    w4 -> w0 via=copy-buffer
cl0  release b3
cl0  release b1
cl0  signal  e5 via=last-command
cl0  wait    e5 via=host
gl0  copy    b1 -> b3 via=copy-buffer
gl0  copy    b1 -> b3 via=copy-buffer
gl0  finish
cl1  acquire b3
cl1  copy    b2[0:256] -> b3[0:256] via=copy-buffer
cl1  acquire b1
cl1  copy    b1 -> w1 via=copy-buffer
end
