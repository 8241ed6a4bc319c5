# Wrong: cuGraphicsSubResourceGetMappedArray gives an array for a level that an immutable texture lacks.
# Right: CUDA_ERROR_INVALID_VALUE, which it gives if mipLevel is not a valid level of the resource.
fencepost 1
image t0 rgba16 2d 8x8 levels=2 bridge=cuda-gl
cu0 acquire t0 breach=mapped-level
end
