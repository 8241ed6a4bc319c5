# Wrong: level 1 is zeros outside the texels that were written.
# Right: The rest of the level has its first contents. OpenGL 4.5, 8.6: no change is made to texels
# outside the subregion.
fencepost 1
check end
buffer b0 18
image t0 r16ui 2d 3x3
image t1 r16ui 2d-array 7x8 layers=4 levels=2
gl0 copy b0 -> t1[0:3,0:3] via=unpack
gl0 copy t0 -> t1.level1[0:3,0:3] via=copy-tex
gl0 barrier shader-image
gl0 launch xor t1.layer3[0:3,0:3] -> t1.level1[0:3,0:3] k=133 via=compute
end
