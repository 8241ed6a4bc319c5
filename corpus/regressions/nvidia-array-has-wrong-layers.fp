# Wrong: OpenCL finds the wrong layers in a GL array texture that has several levels.
# Right: OpenCL reads what GL uploaded. clCreateFromGLTexture: the image is that level of the array
# texture.
fencepost 1
image t0 r16 2d-array 17x8 layers=5 levels=2 bridge=cl-gl
cl0 acquire t0
end
