# Wrong: CUDA misses a glBufferSubData of a whole buffer that GL was still using.
# Right: CUDA reads the upload's bytes. GL work before a map completes before later CUDA work starts
# (CUGL-3).
fencepost 1
check end
buffer b0 1025 bridge=cuda-gl
image t0 rgba16i 2d 7x7
gl0 copy t0[0:7,4:6] -> b0[912:1024] via=get-image
gl0 fill b0 via=upload
cu0 acquire b0
cu0 check b0[0:16]
end
