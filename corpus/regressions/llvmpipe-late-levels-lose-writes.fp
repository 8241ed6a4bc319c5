# Wrong: a blit between two levels of a texture is lost, if the levels were specified while it had the
# default filter and GL_TEXTURE_MAX_LEVEL.
# Right: the first texel of level 0 is level 1's. Parameters change no texel.
fencepost 1
image t0 rgba8 2d 2x2 levels=2 storage=mutable setup=parameters-last on=gl0
gl0 copy t0.level1 -> t0[0:1,0:1] via=blit
end
