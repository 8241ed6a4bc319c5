# Wrong: glGetBufferSubData at times gives b0 as it was before the clear. A copy of b0 is right.
# Right: It has the clear's bytes, after a glFinish in its own context (OpenGL 4.5, 2.3.3). gl1 still
# has b0 bound for shader storage, but its glReadPixels does not use b0.
fencepost 1
check end
buffer b0 8192 bridge=gl-gl on=gl0
image t0 rgba32ui 2d 9x7 on=gl1
gl1 launch xor b0[4:5124] via=compute
gl1 barrier all
gl1 signal f0
gl1 flush
gl0 wait f0
gl0 rebind b0
gl1 check t0 via=read-pixels thread=1
gl0 fill b0[0:144] via=clear thread=2
end
