# Wrong: glReadPixels gives the uploaded texels, without the image store through a view that followed.
# Right: It has the store too. After GL_FRAMEBUFFER_BARRIER_BIT, reads through an attachment see what
# shaders wrote before (GL 7.13.2).
fencepost 1
check end
image t0 rg32ui 2d 2x2
view w0 texture-view t0 rg32ui
gl0 launch xor w0[0:2,0:1] k=1 via=compute
gl0 barrier texture-update
gl0 fill t0[0:2,0:1] via=upload
gl0 barrier shader-image
gl0 launch xor w0[0:2,0:1] k=2 via=compute
gl0 barrier framebuffer
gl0 check w0[0:1,0:2] via=read-pixels
end
