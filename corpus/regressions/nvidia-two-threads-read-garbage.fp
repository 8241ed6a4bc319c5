# Wrong: a buffer or texture gives garbage when two contexts read it at once, from two threads.
# Right: t0's texels in both copies. OpenGL 4.5, 5.3: only changes to a shared object need
# synchronization, and nothing changes t0.
fencepost 1
check end
image t0 rgba8ui 2d 24x10 bridge=gl-gl on=gl0
image t1 rgba8ui 2d 24x10 on=gl0
image t2 rgba8ui 2d 24x10 on=gl1
gl0 copy t0 -> t1
gl1 rebind t0 thread=1
gl1 copy t0 -> t2 thread=1
end
