fencepost 1
check step
salt 0xb32075a380cde20c
timeline gl0 group=0
timeline cl0 context=0
timeline cl1 context=0
buffer b0 292 bridge=cl-host on=gl0,cl0
buffer b1 256 bridge=cl-host on=gl0,cl1
buffer b2 257 bridge=cl-host on=gl0,cl0
buffer b3 512 bridge=cl-host on=gl0,cl0
view   w0 sub-buffer b3[128:512]
view   w1 sub-buffer b3
view   w2 buffer-texture b0[128:292] rg16i

cl0  acquire b2
cl0  fill    b2 seed=820159 via=upload
cl0  launch  xor b2[0:40] k=3 type=u16 via=kernel
cl0  acquire b3
cl0  fill    w0[0:381] seed=754659 type=u8 via=clear
cl0  copy    b2[136:257] -> w0[263:384] via=copy-buffer
cl0  signal  e0 via=last-command
cl1  wait    e0 via=host
cl1  launch  add b2[20:28] -> w1[0:8] k=87 type=u32 via=kernel
cl1  signal  e1 via=last-command
cl1  flush
cl0  wait    e1 via=device
cl0  check   w0 via=read
cl0  release b3
cl0  signal  e2 via=last-command
cl0  wait    e2 via=host
host check   b3 via=pointer
cl0  acquire b3
cl0  copy    w1[142:399] -> b2 via=copy-buffer
cl0  finish
cl1  copy    b2[256:257] -> w1[511:512] via=copy-buffer
cl1  fill    w1[0:479] seed=500204 via=upload
cl1  fill    w1[0:8] seed=187093 type=u16 via=clear
cl1  check   w0[372:381] via=copy-buffer
end
