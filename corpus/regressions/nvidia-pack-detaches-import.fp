# Wrong: after glReadPixels into an imported buffer, GL no longer sees other APIs' writes to it.
# Right: Bytes 126 to 221 have CUDA's values. After a wait that lists a buffer, GL sees what was
# written to it (EXT-4).
fencepost 1
check sync
profile es
buffer b0 804 bridge=opaque-fd
image t0 rg8ui 2d 16x4
gl0 copy t0[0:3,0:4] -> b0[780:804] via=pack
gl0 signal s0 via=semaphore list=b0
cu0 wait s0
cu0 fill b0[126:222]
cu0 signal s1 via=semaphore
gl0 wait s1 list=b0
gl0 copy t0[0:8,0:4] -> b0[296:360] via=pack
end
