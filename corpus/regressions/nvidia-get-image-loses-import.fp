# Wrong: after glGetTextureSubImage into an imported buffer, GL misses another API's write to it.
# Right: Bytes 0 to 2 have CUDA's values. After a wait that lists a buffer, GL sees what was written
# to it (EXT-4), and a pack writes only its own range.
fencepost 1
check end
buffer b0 39 bridge=opaque-fd
image t0 rgba8i 2d 16x32
gl0 copy t0[2:4,2:5] -> b0[0:24] via=get-image
gl0 signal s0 via=semaphore list=b0
cu0 wait s0
cu0 fill b0
cu0 signal s1 via=semaphore
gl0 wait s1 list=b0
gl0 copy t0[0:9,0:1] -> b0[3:39] via=get-image
gl0 check b0
end
