# Wrong: glClearTexSubImage of a view converts its texel through the format of the texture under it.
# Right: the view reads back the integer 0x8000. A view's texels are those of its own internal format, over
# the same bits as its texture's (OpenGL 4.5, 8.18).
fencepost 1
image t0 r16_snorm 2d 2x1
view w0 texture-view t0 r16ui
gl0 fill w0 value=0080 via=clear
gl0 check w0
end
