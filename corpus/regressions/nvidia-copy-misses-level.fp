# Wrong: glCopyImageSubData between two levels of one texture reads zeros, after an unpack into another of
# its levels.
# Right: the texels of level 1, which no step changes. OpenGL 4.5, 18.3.3: the copy moves them as they
# are.
fencepost 1
check end
profile es
buffer b1 16
image t3 r16ui 2d-array 8x1 layers=3 levels=2 on=gl0
gl0 copy b1 -> t3.layer1 via=unpack
gl0 copy t3.level1 -> t3.layer2[0:4,0:1] via=copy-image
end
