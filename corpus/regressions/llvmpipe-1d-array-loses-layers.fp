# Wrong: a 1D array texture loses the layers after its first, if its parameters are set after its
# levels and it is then attached to a framebuffer.
# Right: layer 1 is a copy of layer 0, and the others keep their texels. Parameters change no texel.
fencepost 1
image t0 rgba16i 1d-array 2 layers=4 levels=2 storage=mutable setup=parameters-last on=gl0
gl0 copy t0 -> t0.layer1 via=blit
end
