fencepost 1
check step
salt 0x90f13179d5ed5d9a
timeline gl0 group=0
timeline gl1 group=0
timeline cl0 context=0 order=any
buffer b0 378 bridge=cl-host on=gl1,cl0
buffer b1 64 bridge=cl-host on=gl0,cl0
buffer b2 512 bridge=cl-host on=gl0,cl0
buffer b3 4096 bridge=cl-host on=gl0,cl0
buffer b4 1025 on=cl0
view   w0 buffer-texture b0[256:378] r16ui
view   w1 sub-buffer b0[256:378]
view   w2 sub-buffer b3[2560:3350]
view   w4 sub-buffer b4[128:961]
view   w5 sub-buffer b1
view   w6 buffer-image b1 r16

gl0  rebind  b0
gl0  copy    b3[3718:4096] -> b0 via=copy-buffer
gl0  signal  f0 via=egl-fence
gl0  flush
gl0  wait    f0 via=host
cl0  acquire b0
cl0  signal  e1 via=last-command
cl0  wait    e1 via=list
cl0  launch  add w1[8:61] -> w4[312:365] k=173 type=u8 via=kernel
cl0  acquire b3
cl0  barrier
cl0  launch  add w1[8:61] -> b3[4043:4096] k=176 type=u8 via=kernel
cl0  signal  e2 via=last-command
cl0  wait    e2 via=host
cl0  release b3
cl0  signal  e3 via=marker
cl0  wait    e3 via=host
gl0  launch  xor b3 k=149 type=u32 via=compute
gl0  barrier all
gl0  signal  f4 via=fence
gl0  flush
gl1  wait    f4 via=device
gl1  launch  xor b3[0:2236] k=89 type=u32 via=compute
cl0  release b0
cl0  signal  e5 via=marker
cl0  wait    e5 via=host
gl1  rebind  b0
gl1  barrier shader-storage
gl1  launch  add b0[360:376] -> b3[0:16] k=119 type=u32 via=compute
gl1  barrier all
gl1  signal  f6 via=fence
gl1  wait    f6 via=host-flush
cl0  acquire b3
cl0  signal  e7 via=last-command
cl0  wait    e7 via=list
cl0  fill    w2[0:5,64@8] seed=150134 via=rect
cl0  signal  e8 via=last-command
cl0  wait    e8 via=host
cl0  release b3
cl0  acquire b0
cl0  signal  e9 via=marker
cl0  wait    e9 via=host
cl0  launch  add w4[0:62] -> b0[312:374] k=49 type=u16 via=kernel
cl0  finish
cl0  release b0
cl0  signal  e10 via=marker
cl0  acquire b2
cl0  barrier
cl0  launch  add w4[0:62] -> b2[450:512] k=53 type=u16 via=kernel
cl0  wait    e10 via=host
gl1  rebind  b0
gl1  copy    b0[54:378] -> b3[0:324] via=copy-buffer
cl0  acquire b1
gl1  signal  f11 via=fence
gl1  wait    f11 via=host-flush
cl0  acquire b3
cl0  signal  e12 via=marker
cl0  wait    e12 via=host
cl0  copy    b3[4086:4096] -> w6[0:5] via=unpack
cl0  signal  e13 via=marker
cl0  wait    e13 via=list
cl0  launch  xor w5 -> w4[768:832] k=91 type=u16 via=kernel
end
