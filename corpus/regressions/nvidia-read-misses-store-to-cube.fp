# Wrong: glGetTexImage misses an image store to one level of a cube, after a glCopyTexSubImage2D to
# another.
# Right: Level 4 has the shader's result, as a framebuffer read gives it. The read follows a barrier
# and a glFinish (OpenGL 4.5, 7.12.2).
fencepost 1
check step
timeline gl2 group=0
image t0 rgba8i 2d 2x4 bridge=gl-gl on=gl2
image t1 rgba8i cube 16x16 levels=5 bridge=gl-gl on=gl2
gl2 copy t0[0:2,0:2] -> t1.level2.layer4[0:2,0:2] via=copy-tex
gl2 barrier shader-image
gl2 launch add t0[0:1,0:1] -> t1.level4.layer5 k=81 via=compute
gl2 barrier shader-image
gl2 launch xor t1.layer4[0:1,0:4] -> t0[0:1,0:4] k=39 via=compute
end
