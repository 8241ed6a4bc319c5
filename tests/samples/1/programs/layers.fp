fencepost 1
check step witnesses=dense
timeline gl0 group=0
timeline cl0 context=0
image  line rgba8ui 1d 16 levels=2 on=gl0
image  lines rgba8ui 1d-array 16 layers=3 storage=mutable on=gl0
image  stack rgba8ui 2d-array 8x8 layers=3 levels=2 on=gl0
image  volume rgba8ui 3d 8x8x4 levels=2 storage=mutable on=gl0
image  box rgba8ui cube 8x8 levels=2 storage=mutable on=gl0
image  panel rgba8ui rectangle 4x4 on=gl0
image  target rgba8ui renderbuffer 4x4 on=gl0
image  cl_lines rgba8ui 1d-array 4 layers=3 on=cl0
image  cl_box rgba8ui 3d 4x4x2 on=cl0
buffer shared 8192 bridge=cl-host on=gl0,cl0
buffer plain 256 on=cl0
view   slice texture-view stack.level1.layer2 r32ui
view   texels buffer-texture shared[256:320] rgba8ui
view   part sub-buffer shared[4096:4352]
view   row buffer-image plain[0:64] rgba8ui

gl0  fill    line.level1 seed=1 via=upload
gl0  copy    line.level1[0:4] -> lines.layer2[3:7] via=copy-tex
gl0  copy    lines.layer2[3:7] -> stack.level1.layer2[0:4,1:2] via=blit
gl0  barrier all
gl0  launch  add slice k=1 via=compute
gl0  barrier all
gl0  copy    stack.level1.layer2 -> volume.level1.layer1 via=copy-tex
gl0  copy    volume.level1.layer1 -> box.level1.layer5 via=copy-image
gl0  copy    box.level1.layer5 -> panel via=blit
gl0  copy    panel -> target via=copy-image
gl0  copy    target -> shared[256:272,4@32] via=pack
gl0  barrier all
gl0  launch  xor texels k=85 via=compute
gl0  barrier all
gl0  copy    shared[256:272,4@32] -> volume.layer3[2:6,2:6] via=unpack
gl0  fill    lines.layer0:3[1:9] seed=16 via=upload
gl0  fill    box.layer1:4[1:3,2:7] seed=17 via=clear
gl0  copy    box.layer2:5[1:5,2:4] -> stack.layer0:3[4:8,1:3] via=copy-image
gl0  copy    stack.layer1:3[3:7,0:3] -> shared[1024:1040,3@32,2@128] via=get-image
gl0  copy    shared[1024:1040,2@32,3@96] -> volume.layer1:4[0:4,5:7] via=unpack
gl0  copy    lines.layer1:3[0:4] -> shared[2048:2064,2@20] via=get-image
gl0  check   volume.layer0:3[1:6,4:8] via=get-image
gl0  finish
cl0  acquire shared
cl0  copy    shared[256:272,4@32] -> plain[8:24,4@20] via=rect
cl0  fill    row[0:1] seed=26 via=upload
cl0  copy    plain[0:64] -> cl_box.layer1 via=unpack
cl0  copy    cl_box.layer1[0:4,2:3] -> cl_lines.layer2 via=copy-image
cl0  fill    part[4:12,3@16] seed=29 via=rect
cl0  copy    shared[1028:1036,2@32,2@128] -> plain[100:108,2@12,2@36] via=rect
cl0  check   plain[98:110,2@12,2@36] via=rect
cl0  copy    plain[96:144] -> cl_box.layer0:2[1:4,1:3] via=unpack
cl0  check   cl_box.layer0:2[0:3,1:4] via=map
cl0  fill    cl_lines.layer1:3[1:3] seed=34 via=map
cl0  check   cl_lines.layer0:3 via=read
cl0  launch  add plain -> part k=1 type=u32 via=kernel
end
