# Wrong: glGetBufferSubData misses CUDA's writes if GL packed pixels while the buffer was mapped.
# Right: Every byte reads as 02. After the unmap, GL sees what CUDA wrote (CUGL-5). The buffer is
# still bound for shader storage while it is mapped, but no GL command accesses it (CUGL-2).
fencepost 1
check end
buffer b0 256 bridge=cuda-gl
image t0 rg32ui 2d 8x8
gl0 launch add b0 k=1 type=u32 via=compute
gl0 barrier all
cu0 acquire b0
gl0 check t0 via=read-pixels
gl0 finish
cu0 fill b0 value=02 type=u8 via=clear
cu0 release b0
end
