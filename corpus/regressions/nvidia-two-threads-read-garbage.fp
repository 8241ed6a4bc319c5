# Wrong: a buffer or texture gives garbage when two contexts read it at once, from two threads.
# Right: b2's bytes. OpenGL 4.5, 5.3: only changes to a shared object need synchronization, and the
# glFinish has completed the last.
fencepost 1
check end
timeline gl2 group=1
buffer b0 4095 bridge=gl-gl on=gl1
buffer b1 513 bridge=gl-gl on=gl0
image t0 rg16 3d 8x31x5 levels=5 on=gl2
image t1 rgba8 1d 64 on=gl0
image t2 rgba8 cube 5x5 storage=mutable on=gl0
buffer b2 1024 bridge=gl-gl on=gl1
image t3 rgba8 2d 65x17 on=gl0
view w0 buffer-texture b0[3232:4092] rgba8i
gl0 copy t3[0:65,14:17] -> b2[0:260,3@272] via=get-image
gl0 fill t2.layer4[2:5,0:4] seed=623894 via=clear
gl2 fill t0.level3 seed=692099 via=clear
gl2 check t0.level2[0:2,4:7] via=get-image
gl2 copy t0.layer3[0:8,1:22] -> t0.layer4[0:8,0:21] via=blit
gl0 finish
gl1 check b2[960:1024] via=copy-buffer thread=1
gl2 check t0.level4 via=read-pixels
gl1 launch add b2[0:512] -> b1[0:512] k=199923143 type=u32 via=compute thread=1
gl2 fill t0.level3 seed=692098 via=clear
gl2 fill t0.level1 seed=961661 via=clear
gl0 rebind b0
gl0 copy b2 -> b0[0:1024] via=copy-buffer
end
