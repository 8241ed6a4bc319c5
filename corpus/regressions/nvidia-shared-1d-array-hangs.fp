# Wrong: clEnqueueReleaseGLObjects never returns after commands on an upper layer of a 1D array.
# Right: the release returns. OpenCL 1.2 lists GL_TEXTURE_1D_ARRAY among the targets of
# clCreateFromGLTexture.
fencepost 1
image t0 r16i 1d-array 9 layers=3 bridge=cl-gl
image t1 r16i 1d-array 9 layers=3 bridge=cl-gl
cl0 acquire t0
cl0 acquire t1
cl0 fill t0.layer2
cl0 launch add t0.layer2 -> t1.layer2
cl0 release t1
end
