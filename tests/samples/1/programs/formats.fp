fencepost 1
check step witnesses=dense
timeline gl0 group=0
timeline cl0 context=0
buffer raw 4096 on=gl0
buffer nans 256 on=cl0
image  f rgba32f 2d 16x16 on=gl0
image  h rgba16f 2d 16x16 on=gl0
image  i rgba16f 2d 16x16 on=gl0
image  n rgba8_snorm 2d 16x16 on=gl0
image  s srgb8_alpha8 2d 16x16 on=gl0
image  b bgra8 2d 16x16 on=gl0
image  u rgba8 2d 16x16 on=gl0
image  p rgba16f 2d 16x16 on=cl0
image  q rgba16f 2d 16x16 on=cl0
image  r rgba32f 2d 16x16 on=cl0
image  v rgba8 2d 16x16 on=cl0
image  w bgra8 2d 16x16 on=cl0

gl0  fill    f[0:8,0:16] seed=1 via=upload
gl0  fill    f[0:2,0:2] value=0000807f via=clear-attachment
gl0  copy    f -> raw via=pack
gl0  copy    raw[0:2048] -> h via=unpack
gl0  launch  xor h -> i k=4661 excess=0.5 via=draw
gl0  fill    n[0:4,0:4] value=80 via=clear-attachment
gl0  barrier shader-image
gl0  launch  add n k=3 excess=0.75 via=compute
gl0  barrier all
gl0  copy    n -> s via=copy-image
gl0  fill    s[2:9,2:9] seed=11 via=clear-attachment
gl0  fill    b[2:9,2:9] seed=12 via=clear-attachment
gl0  fill    u[2:9,2:9] value=102030ff excess=0.25 via=clear-attachment
cl0  fill    r seed=14 via=upload
cl0  launch  add p -> q k=77 excess=0.25 via=kernel
cl0  fill    v[1:5,1:5] value=102030ff excess=0.25 via=clear
cl0  fill    w[1:5,1:5] seed=17 via=clear
cl0  fill    nans value=0100807f0000803f0100000000000080 via=upload
cl0  launch  add nans k=1 type=f32 via=kernel
cl0  launch  add nans k=1 type=f32x2 via=kernel
cl0  launch  add nans k=1 type=f32x4 via=kernel
cl0  launch  add nans k=1 type=f32x8 via=kernel
cl0  launch  add nans k=1 type=f32x16 via=kernel
end
