# Every shape that cuda-gl shares, written in an upper level and layer.
fencepost 1
image tm rgba8ui 2d 9x5 levels=3 storage=mutable bridge=cuda-gl
image tr r16ui rectangle 9x5 bridge=cuda-gl
image tc rg16ui cube 6x6 levels=2 bridge=cuda-gl
image ta r32ui 2d-array 9x5 layers=3 levels=2 bridge=cuda-gl
image tv r8ui 3d 9x5x4 levels=2 bridge=cuda-gl
image tn rgba16ui renderbuffer 9x5 bridge=cuda-gl

cu0 acquire tm
cu0 fill    tm.level1
cu0 launch  add tm.level1
cu0 release tm

cu0 acquire tr
cu0 fill    tr
cu0 launch  add tr
cu0 release tr

cu0 acquire tc
cu0 fill    tc.level1.layer4
cu0 launch  add tc.level1.layer4

cu0 acquire ta
cu0 fill    ta.level1.layer2
cu0 launch  add ta.level1.layer2
cu0 release ta

cu0 acquire tv
cu0 fill    tv.level1.layer1
cu0 launch  add tv.level1.layer1
cu0 fill    tv.layer1:4[2:7,1:3]
cu0 copy    tv.layer2:4[2:6,1:3] -> tv.level1.layer0:2
cu0 check   tv.layer0:3[1:8,0:4]
cu0 release tv

cu0 acquire tn
cu0 fill    tn
cu0 launch  add tn
cu0 release tn

cu0 finish
end
