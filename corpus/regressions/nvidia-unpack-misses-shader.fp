# Wrong: an unpack from a buffer that was unpacked before misses a compute shader's writes to it.
# Right: Row 3 has the shader's result. After a pixel-buffer barrier, an unpack sees what shaders
# wrote to the buffer (GL-4).
fencepost 1
check end
buffer b0 8
image t0 rgba8 2d 3x8
gl0 copy b0 -> t0[0:2,0:1] via=unpack
gl0 copy b0 -> t0[0:2,1:2] via=unpack
gl0 copy b0 -> t0[0:2,2:3] via=unpack
gl0 barrier shader-storage
gl0 launch xor b0 k=33 type=u32 via=compute
gl0 barrier pixel-buffer
gl0 copy b0 -> t0[0:2,3:4] via=unpack
end
