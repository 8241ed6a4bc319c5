fencepost 1
check step witnesses=dense
salt 0xd95c07c57c8dc65e
timeline gl0 group=0
timeline gl1 group=0
timeline cl0 context=0 order=any
buffer b0 378 bridge=cl-host on=gl1,cl0
buffer b1 1173 bridge=cl-host on=gl0,cl0
buffer b2 512 bridge=cl-host on=gl0,cl0
buffer b3 4096 bridge=cl-host on=gl0,cl0
image  t0 r16 2d 2x8 on=gl1
buffer b4 62 on=cl0
view   w0 buffer-texture b0[256:378] r16ui
view   w1 sub-buffer b0[256:378]
view   w2 sub-buffer b3[2560:3350]

gl0  rebind  b0
gl0  launch  add w0 k=31 via=compute
gl0  barrier all
gl0  signal  f0 via=fence
gl0  flush
gl0  wait    f0 via=host
host check   b0[30:357] via=pointer
cl0  acquire b0
cl0  acquire b3
cl0  signal  e1 via=marker
cl0  wait    e1 via=list
cl0  copy    w1 -> w2[406:528] via=copy-buffer
cl0  signal  e2 via=last-command
cl0  wait    e2 via=list
cl0  release b0
cl0  signal  e3 via=last-command
cl0  wait    e3 via=list
cl0  release b3
cl0  signal  e4 via=last-command
cl0  wait    e4 via=host
gl1  rebind  b0
gl1  copy    b3[3718:4096] -> b0 via=copy-buffer
gl1  signal  f5 via=fence
gl1  flush
gl1  wait    f5 via=host
cl0  acquire b0
cl0  signal  e6 via=marker
cl0  wait    e6 via=device
cl0  acquire b3
cl0  signal  e7 via=last-command
cl0  wait    e7 via=list
cl0  copy    b0[0:216] -> b3[3066:3282] via=copy-buffer
cl0  signal  e8 via=last-command
cl0  wait    e8 via=list
cl0  release b0
cl0  signal  e9 via=last-command
cl0  wait    e9 via=list
cl0  release b3
cl0  finish
gl1  check   b3[0:2880] via=copy-buffer
gl0  rebind  b0
gl0  copy    b3[3718:4096] -> b0 via=copy-buffer
gl0  signal  f10 via=fence
gl0  flush
gl0  wait    f10 via=host
cl0  acquire b0
cl0  signal  e11 via=last-command
cl0  wait    e11 via=list
cl0  launch  add w1[78:85] -> b4[7:14] k=3971013455 type=u8 via=kernel
repeat 7
  gl1  signal  f12 via=fence
  gl1  flush
  gl1  wait    f12 via=host
  cl0  acquire b3
  cl0  signal  e13 via=marker
  cl0  wait    e13 via=list
  cl0  launch  add w1[8:61] -> b3[4043:4096] k=176 type=u8 via=kernel
  cl0  signal  e14 via=last-command
  cl0  wait    e14 via=list
  cl0  release b3
  cl0  finish
  gl0  launch  xor b3 k=149 type=u32 via=compute
  gl0  barrier all
  gl0  signal  f15 via=egl-fence
  gl0  flush
  gl1  wait    f15 via=device
  gl1  launch  xor b3[0:2236] k=89 type=u32 via=compute
  gl1  barrier all
done
end
