fencepost 1
check step
salt 0x70fdeee9ed847339
timeline gl0 group=0
timeline gl1 group=0
timeline cl0 context=0
timeline cl1 context=1
timeline cl2 context=2
buffer b0 4097 bridge=cl-host on=gl0,cl1
buffer b1 257 bridge=cl-host on=gl0,cl2
buffer b2 280 on=gl1
image  t0 rgba16ui 2d 8x4 storage=mutable on=gl1
buffer b3 213987 bridge=cl-host on=gl1,cl0

gl0  copy    b1[253:254] -> b1[0:1] via=copy-buffer
gl0  signal  f0 via=egl-fence
gl0  flush
gl0  wait    f0 via=host
cl2  acquire b1
cl2  launch  xor b1[0:256] k=4291066927 type=u32 via=kernel
cl2  release b1
cl2  signal  e1 via=last-command
cl2  wait    e1 via=host
gl1  copy    b1[4:196] -> t0[0:8,1:4] via=unpack
gl0  check   b3[148593:213987] via=copy-buffer
gl0  signal  f2 via=fence
gl1  signal  f3 via=fence
gl1  wait    f3 via=host-flush
cl2  acquire b1
cl2  copy    b1[126:129,33@3] -> b1[0:3,33@3] via=rect
gl1  copy    t0[0:1,2:4] -> t0[7:8,0:2] via=copy-image
cl2  release b1
cl2  finish
gl1  copy    t0[0:8,0:3] -> b1[2:194] via=get-image
gl1  signal  f4 via=egl-fence
gl1  flush
gl1  wait    f4 via=host
cl2  acquire b1
cl2  check   b1[0:3,64@4] via=rect
gl0  wait    f2 via=host-flush
cl0  acquire b3
cl0  check   b3[213924:213987] via=read
cl0  release b3
gl1  barrier all
gl1  launch  add t0 k=211888679 via=compute
gl1  barrier shader-image
gl1  launch  xor t0 k=91 via=compute
gl1  barrier texture-update
cl0  finish
gl1  check   b3 via=read
cl2  release b1
cl2  signal  e5 via=marker
cl2  wait    e5 via=host
gl1  copy    t0 -> b1[0:256] via=get-image
gl1  finish
gl0  launch  xor b1[0:256] -> b0[12:268] k=135 type=u32 via=compute
gl0  signal  f6 via=egl-fence
gl0  flush
gl0  wait    f6 via=host
cl2  acquire b1
cl2  copy    b1[0:93] -> b1[114:207] via=copy-buffer
cl2  copy    b1[0:13,8@14] -> b1[127:140,8@14] via=rect
cl2  release b1
cl2  signal  e7 via=last-command
cl2  wait    e7 via=host
gl1  copy    b1[0:64,4@64] -> t0 via=unpack
end
