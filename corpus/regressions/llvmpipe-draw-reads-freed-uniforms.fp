# Wrong: a draw crashes on an earlier draw's uniform buffer in imported memory, which has been deleted.
# Right: t1 is t0 plus 1. The draw's program has no uniform block, and the earlier draw has finished.
# The buffers are so large that freeing them unmaps their memory.
fencepost 1
check end
buffer b0 40000000 on=gl0
buffer b1 36000000 bridge=opaque-fd share=mapped
image t0 r8ui 2d 4x4 on=gl0
image t1 r8ui 2d 4x4 on=gl0
gl0 launch add b0[0:16] -> t1 via=uniforms
gl0 fill b0 via=recreate
gl0 launch add b1[0:16] -> t1 via=uniforms
gl0 finish
gl0 fill b1 via=recreate
gl0 launch add t0 -> t1 via=draw
end
