# Wrong: glReadPixels gives 0 for negative SNORM values, though GL_CLAMP_READ_COLOR is off.
# Right: The negative values. OpenGL 4.5, 18.2.8, clamps those of a signed normalized buffer to [0,
# 1] only if read color clamping is enabled, or the type is unsigned.
fencepost 1
image t0 r8_snorm 2d 16x8 on=gl0
gl0 fill t0[2:6,1:3] value=c0 via=clear
gl0 check t0[0:8,0:5] via=read-pixels
end
