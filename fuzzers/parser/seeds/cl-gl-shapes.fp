# The shapes that cl-gl shares, written in an upper level and layer. Those that meet a known bug of
# NVIDIA's are left out: 1D arrays, and arrays with levels.
fencepost 1
image tm rgba8ui 2d 9x5 levels=3 storage=mutable bridge=cl-gl
image um rgba8ui 2d 9x5 levels=3 storage=mutable bridge=cl-gl
image tr r16ui rectangle 9x5 bridge=cl-gl
image ur r16ui rectangle 9x5 bridge=cl-gl
image tc r16ui cube 6x6 levels=2 bridge=cl-gl
image uc r16ui cube 6x6 levels=2 bridge=cl-gl
image ta r32ui 2d-array 9x5 layers=3 bridge=cl-gl
image ua r32ui 2d-array 9x5 layers=3 bridge=cl-gl
image tv r8ui 3d 9x5x4 levels=2 bridge=cl-gl
image uv r8ui 3d 9x5x4 levels=2 bridge=cl-gl
image tn rgba16ui renderbuffer 9x5 bridge=cl-gl
image un rgba16ui renderbuffer 9x5 bridge=cl-gl
image tl r8ui 1d 9 levels=2 bridge=cl-gl
image ul r8ui 1d 9 levels=2 bridge=cl-gl

cl0 acquire tm
cl0 acquire um
cl0 fill    tm.level1
cl0 launch  add tm.level1 -> um.level1
cl0 release um

cl0 acquire tr
cl0 acquire ur
cl0 fill    tr
cl0 launch  add tr -> ur
cl0 release ur

cl0 acquire tc
cl0 acquire uc
cl0 fill    tc.level1.layer4
cl0 launch  add tc.level1.layer4 -> uc.level1.layer4

cl0 acquire ta
cl0 acquire ua
cl0 fill    ta.layer2
cl0 launch  add ta.layer2 -> ua.layer2
cl0 release ua

cl0 acquire tv
cl0 acquire uv
cl0 fill    tv.level1.layer1
cl0 launch  add tv.level1.layer1 -> uv.level1.layer1
cl0 copy    tv.layer1:4[2:7,1:3] -> uv.layer0:3[0:5,3:5]
cl0 release uv

cl0 acquire tn
cl0 acquire un
cl0 fill    tn
cl0 launch  add tn -> un
cl0 release un

cl0 acquire tl
cl0 acquire ul
cl0 fill    tl.level1
cl0 launch  add tl.level1 -> ul.level1
cl0 release ul

cl0 finish
end
