fencepost 1
check end
salt 0x0b6efc6abb13fdbc
timeline gl0 group=0
timeline cl0 context=0
timeline cl1 context=0
buffer b0 292 bridge=cl-host on=gl0,cl0
buffer b1 256 bridge=cl-host on=gl0,cl1
buffer b2 33 bridge=cl-host on=gl0,cl0
buffer b3 512 bridge=cl-host on=gl0,cl0
view   w0 sub-buffer b3[128:512]
view   w1 sub-buffer b3
view   w2 buffer-texture b0[128:292] rg16i

cl1  acquire b3
cl1  check   w1 via=copy-buffer
cl1  check   w0 via=copy-buffer
cl1  acquire b0
cl1  launch  add w1[0:244] -> b0[48:292] k=114 type=f32 via=kernel
cl1  copy    b0 -> w0[92:384] via=copy-buffer
cl1  copy    b0[0:71,2@71,2@142] -> b3[222:293,2@73,2@146] via=rect
cl1  signal  e0 via=marker
cl1  flush
cl0  wait    e0 via=list
cl0  launch  add b0 -> b3[0:292] k=2108376839 type=i16 via=kernel
cl0  signal  e1 via=last-command
cl0  flush
cl1  wait    e1 via=device
cl1  check   w0 via=copy-buffer
cl0  check   w0[0:214] via=copy-buffer
cl0  check   w1 via=copy-buffer
end
