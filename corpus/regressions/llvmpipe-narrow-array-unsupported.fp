# Wrong: a framebuffer is GL_FRAMEBUFFER_UNSUPPORTED with a layer of a 2D array texture that has every
# level, the default GL_TEXTURE_MAX_LEVEL, and more layers than its shorter side has texels.
# Right: it is complete. OpenGL 4.5, 9.4.3: a framebuffer of one required color format is supported.
fencepost 1
image t0 rgba8 2d-array 4x1 layers=3 levels=3 storage=mutable setup=default-parameters on=gl0
gl0 fill t0 via=clear-attachment
end
