# Wrong: a glTexImage2D is lost to a later copy, if a copy into the texture preceded it.
# Right: The copy reads the new texels. OpenGL ES 3.1, 2.1: commands take effect in the order in
# which they are issued.
fencepost 1
check end
profile es
image t0 rgba8 2d 8x5 on=gl0
image t1 rgba8 2d 19x7 storage=mutable on=gl0
gl0 copy t0 -> t1[11:19,0:5] via=copy-tex
gl0 fill t1 via=respecify
gl0 copy t1[11:19,2:7] -> t0 via=copy-image
end
