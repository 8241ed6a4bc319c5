# Wrong: glGetTexImage of an imported texture that was read and then uploaded to misses CUDA's next write.
# Right: CUDA's sums. EXT_semaphore: memory is made visible in the textures that a wait lists. The first
# run's comparison and the second's set-up are the read and the upload.
fencepost 1
check end
objects kept
image t0 rgba8 2d 16x16 bridge=opaque-fd
gl0 signal s0 via=semaphore list=t0
cu0 wait s0
cu0 launch add t0
cu0 signal s1 via=semaphore
gl0 wait s1 list=t0
end
