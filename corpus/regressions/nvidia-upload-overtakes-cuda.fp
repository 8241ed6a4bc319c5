# Wrong: glBufferSubData takes effect before CUDA work that preceded the unmap.
# Right: Byte 0 is 03. CUDA work before an unmap completes before later graphics work starts
# (CUGL-5).
fencepost 1
check end
buffer b0 2048 bridge=cuda-gl
cu0 acquire b0
cu0 stall 2ms
cu0 fill b0 value=02 type=u8 via=clear
cu0 release b0
gl0 fill b0[0:1] value=03 via=upload
end
