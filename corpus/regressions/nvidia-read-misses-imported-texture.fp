# Wrong: glGetTexImage gives an imported texture's uploaded texels, after a semaphore's wait that
# lists it.
# Right: It gives what CUDA wrote, as a framebuffer read does. Under EXT_semaphore, the wait makes
# the memory of the textures that it lists visible to later commands.
fencepost 1
check sync
image t0 rgba8 2d 2048x2048 bridge=opaque-fd
gl0 signal s0 via=semaphore list=t0
cu0 wait s0
cu0 fill t0
cu0 signal s1 via=semaphore
gl0 wait s1 list=t0
gl0 fill t0
gl0 signal s0 via=semaphore list=t0
cu0 wait s0
cu0 fill t0
cu0 signal s1 via=semaphore
gl0 wait s1 list=t0
end
