# Wrong: face 4 is zeros outside the two texels that were written. Without the unpack or the
# glCopyTexSubImage2D it is right.
# Right: The rest of the face has its first contents. OpenGL 4.5, 8.6: no change is made to texels
# outside the subregion.
fencepost 1
check end
buffer b0 8
image t0 r32ui 2d 2x1
image t1 r32ui cube 8x8 storage=mutable
gl0 copy b0 -> t1[0:2,0:1] via=unpack
gl0 copy t0 -> t1.layer4[0:2,0:1] via=copy-tex
gl0 fill t1.layer4[0:2,0:1] via=clear
end
