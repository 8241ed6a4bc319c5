# Wrong: glCopyImageSubData reads zeros from a face of a mutable cube, after a copy into another
# face. The GPU must be busy, or the first copy come from another context.
# Right: t0 has the first face's texels. OpenGL 4.5, 18.3.3: the copy gives the source's texels.
fencepost 1
check end
image t0 r8i 2d 1x10
image t1 r8i cube 17x17 storage=mutable
gl0 stall 10ms
gl0 copy t0[0:1,0:5] -> t1.layer1[0:1,0:5] via=copy-tex
gl0 copy t1[0:1,0:10] -> t0 via=copy-image
end
