# Wrong: a glCopyTexSubImage2D into a view of one layer loses what GL last wrote to the texture's
# other layers.
# Right: Face 1 has the copied texels. OpenGL 4.5, 2.1: commands take effect in the order in which
# they are issued; and by 8.18 a view shares its texture's storage.
fencepost 1
check step witnesses=sparse
timeline gl1 group=0
image t1 rgba16 cube 2x2 bridge=gl-gl on=gl1
image t2 rgba16 2d 2x1 on=gl1
view w0 texture-view t1.layer3 rgba16
gl1 copy t1.layer3[0:1,0:2] -> t1.layer1[0:1,0:2] via=copy-image
gl1 copy t2 -> w0[0:2,0:1] via=copy-tex
end
