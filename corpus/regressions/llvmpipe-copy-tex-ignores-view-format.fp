# Wrong: glCopyTexSubImage converts to the format of the texture under a view, and not to the view's.
# Right: t1 gets the bits of t0. A view's texels are those of its own internal format, over the same
# bits as its texture's (OpenGL 4.5, 8.18).
fencepost 1
image t0 rgba16i 2d 2x1
image t1 rgba16 2d 2x1
view w0 texture-view t1 rgba16i
gl0 copy t0 -> w0 via=copy-tex
end
