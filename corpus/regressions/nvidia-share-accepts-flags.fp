# Wrong: clCreateFromGLBuffer and clCreateFromGLTexture accept both read-only and write-only.
# Right: CL_INVALID_VALUE, which they give if the flags are not valid. Those two exclude each other.
fencepost 1
buffer b0 64 bridge=cl-gl
cl0 acquire b0 breach=share-flags churn=share
end
