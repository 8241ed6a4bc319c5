# Wrong: a blit from a texture view reads the first level and layer of the texture under it.
# Right: t1 gets layer 1. The levels and layers of a view count from its minlevel and minlayer
# (OpenGL 4.5, 8.18).
fencepost 1
image t0 rgba8ui 2d-array 4x1 layers=2
image t1 rgba8ui 2d 4x1
view w0 texture-view t0.layer1 rgba8ui
gl0 copy w0 -> t1 via=blit
end
