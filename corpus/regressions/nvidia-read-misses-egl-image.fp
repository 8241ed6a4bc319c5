# Wrong: glGetTexImage gives a texture's uploaded texels after CUDA has overwritten its EGLImage.
# Right: GL reads CUDA's texels. Every sibling of an EGLImage sees what is written to another, once
# that is complete (CUEGL-4).
fencepost 1
check end
image t0 rgba8 2d 16x16 bridge=cuda-egl
cu0 fill t0
end
