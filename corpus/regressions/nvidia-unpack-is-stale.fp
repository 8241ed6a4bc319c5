# Wrong: an unpack repeats a buffer's old contents after a compute shader has written it.
# Right: The image has the shader's result. After a pixel-buffer barrier, an unpack sees what
# shaders wrote to the buffer (GL-4).
fencepost 1
check end
buffer b0 8
image t0 rgba8 2d 2x1
gl0 copy b0 -> t0 via=unpack
gl0 barrier shader-storage
gl0 launch xor b0 k=33 type=u32 via=compute
gl0 barrier pixel-buffer
gl0 copy b0 -> t0 via=unpack
end
