# Wrong: an upload into a view of one layer loses what GL last wrote to the texture's other layers.
# Right: Face 3 has the cleared value. OpenGL 4.5, 2.1: commands take effect in the order in which
# they are issued; and by 8.18 a view shares its texture's storage.
fencepost 1
check end
image t0 r8ui cube 4x4 levels=3 on=gl0
buffer b0 1024 on=gl0
view w1 texture-view t0.level2.layer2 r8ui
gl0 fill t0.level2.layer3 value=00 via=clear
gl0 fill w1 via=upload
gl0 copy w1 -> b0[0:1] via=get-image
end
