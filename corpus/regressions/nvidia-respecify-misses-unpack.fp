# Wrong: a glTexImage2D is lost if an unpack precedes it and an upload to a part follows it.
# Right: b0 has the first row of step 2. OpenGL 4.5, 2.1: commands take effect in the order of their
# issue.
fencepost 1
check end
buffer b0 16 on=gl0
buffer b1 16 on=gl0
image t1 r8ui 2d 16x2 storage=mutable on=gl0
gl0 copy b1 -> t1[0:16,0:1] via=unpack
gl0 fill t1 via=respecify
gl0 fill t1[0:16,1:2] via=upload
gl0 copy t1[0:16,0:1] -> b0 via=get-image
end
