# Wrong: a renderbuffer cannot be read if it is attached in the place of an upper level of a
# texture.
# Right: Both images can be read. OpenGL ES 3.1, 9.2.7: glFramebufferRenderbuffer sets all other
# state of the attachment point to its defaults.
fencepost 1
check end
profile es
image t0 rgba8 3d 1x32x1 levels=6 on=gl0
image t1 rgba32i renderbuffer 2x2 on=gl0
end
