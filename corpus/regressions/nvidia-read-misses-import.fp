# Wrong: glGetBufferSubData gives an imported buffer's old contents after a semaphore's wait.
# Right: GL reads CUDA's bytes. After a wait that lists a buffer, GL sees what was written to it
# (EXT-4).
fencepost 1
check sync
buffer b0 1000 bridge=opaque-fd
gl0 signal s0 via=semaphore list=b0
cu0 wait s0
cu0 fill b0
cu0 signal s1 via=semaphore
gl0 wait s1 list=b0
end
