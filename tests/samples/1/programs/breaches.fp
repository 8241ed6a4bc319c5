fencepost 1
check step witnesses=dense
timeline gl0 group=0
timeline cl0 context=0
buffer shared 256 bridge=cl-host on=gl0,cl0
buffer plain 256 on=gl0
buffer own 256 on=cl0
image  stack rgba8ui 2d-array 8x8 layers=2 on=gl0
image  flat rgba8ui 2d 8x8 on=gl0
image  volume rgba8ui 3d 8x8x2 on=cl0

gl0  fill    plain[16:48] seed=1 via=upload breach=target-x
gl0  fill    plain[32:64] seed=2 type=u32 via=clear breach=alignment
gl0  fill    plain[8:12] seed=3 via=map breach=twice
gl0  check   plain[8:12] via=map breach=flags
gl0  copy    plain[0:32] -> plain[100:132] via=copy-buffer breach=overlap
gl0  copy    plain[0:16] -> stack.layer1[1:3,1:3] via=unpack breach=target-layer
gl0  copy    plain[0:16] -> flat[1:3,1:3] via=unpack breach=source-x
gl0  fill    flat[0:2,0:2] seed=8 via=clear breach=target-y
gl0  copy    stack.layer1 -> flat via=copy-image breach=source-layer
gl0  copy    flat -> stack via=copy-image breach=source-y
gl0  copy    flat -> stack via=copy-tex breach=target-before
gl0  copy    stack -> shared via=pack breach=size
gl0  signal  f via=fence breach=flags
gl0  wait    f via=host-flush breach=flags
cl0  acquire shared breach=pointer
cl0  copy    shared[0:64] -> own[64:128] via=copy-buffer breach=source-before
cl0  copy    own[64:96] -> own[0:32] via=copy-buffer breach=overlap
cl0  fill    own[8:40] seed=18 type=u32 via=clear breach=alignment
cl0  fill    volume.layer1[1:3,1:3] seed=19 via=upload breach=target-layer
cl0  launch  add own -> shared k=1 type=u32 via=kernel breach=size
cl0  release shared breach=target-x
cl0  signal  e via=marker breach=wait-list
cl0  wait    e via=host
gl0  check   shared via=copy-buffer breach=source-x
end
