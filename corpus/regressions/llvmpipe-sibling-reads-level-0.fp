# Wrong: some reads of an EGLImage of a texture's upper level give level 0.
# Right: glGetTextureSubImage gives level 1, as glReadPixels does. An EGLImage of a texture is the
# one level that EGL_GL_TEXTURE_LEVEL names (EGL_KHR_gl_texture_2D_image, 2.5.1), so level 0 of its
# sibling is that level.
fencepost 1
timeline gl1 group=1
image t0 rgba8ui 2d 8x2 levels=2 bridge=gl-gl share=egl-image shared-level=1 on=gl0
gl1 rebind t0
gl1 check t0.level1 via=get-image
end
