# Two textures are EGLImages registered with CUDA. In each round OpenGL ES copies the source to the
# target, and a kernel reads every texel of the target through a surface and writes the next value
# into the source. So a wrong texel in any round is still wrong at the end, where all are compared.
# The host orders it, with glFinish and cuCtxSynchronize.
fencepost 1
profile es
image source rgba8 2d 2048x2048 bridge=cuda-egl
image target rgba8 2d 2048x2048 bridge=cuda-egl

repeat 100
  gl0 rebind source
  gl0 rebind target
  gl0 copy   source -> target via=copy-image
  gl0 finish
  cu0 launch add target -> source k=1
  cu0 finish via=context
done
end
