fencepost 1
check end
salt 0xd84f06f94af37e3d
timeline gl0 group=0
timeline gl1 group=0
timeline cl1 context=1 order=any
timeline cl2 context=2
buffer b0 4097 bridge=cl-host on=gl0,cl1
buffer b1 127 bridge=cl-host on=gl0,cl2
image  t0 rgba16ui 2d 8x4 storage=mutable on=gl1

cl2  acquire b1 thread=3
cl2  launch  add b1[0:112] k=61 type=i32x4 via=kernel thread=3
cl2  release b1 thread=3
cl2  signal  e0 via=last-command thread=3
cl2  wait    e0 via=host thread=3
gl1  copy    b1[0:16] -> t0[0:1,1:3] via=unpack thread=1
gl1  finish thread=1
cl2  acquire b1 thread=3
cl2  copy    b1[0:1,63@1] -> b1[63:64,63@1] via=rect thread=3
gl1  barrier shader-image thread=1
gl1  launch  add t0 k=211888679 via=compute thread=1
gl1  barrier framebuffer thread=1
gl1  check   t0 via=read thread=1
gl1  barrier texture-update thread=1
gl1  copy    t0[5:8,0:4] -> b0[958:982,4@856] via=get-image thread=1
gl1  copy    t0[0:8,0:3] -> b0[3220:3412] via=pack thread=1
cl2  release b1 thread=3
cl2  signal  e1 via=marker thread=3
cl2  wait    e1 via=host thread=3
gl1  copy    b1 -> b0[3970:4097] via=copy-buffer thread=1
gl1  copy    b1[0:32] -> t0[4:8,1:2] via=unpack thread=1
gl1  copy    b1[80:112] -> t0[3:4,0:4] via=unpack thread=1
gl1  copy    t0[0:8,0:1] -> b1[0:64] via=pack
gl1  copy    b1[0:56] -> t0[1:8,3:4] via=unpack thread=2
gl1  copy    t0[0:8,3:4] -> b1[62:126] via=pack thread=2
gl1  copy    t0[2:4,2:4] -> t0[6:8,0:2] via=blit thread=2
gl1  copy    t0[1:8,3:4] -> b0[4040:4096] via=pack
gl1  barrier shader-storage
gl1  launch  xor b0[8:132] -> b1[0:124] k=199 type=u32 via=compute
gl1  barrier pixel-buffer
gl1  copy    t0[0:7,2:4] -> b1[0:112] via=pack
end
