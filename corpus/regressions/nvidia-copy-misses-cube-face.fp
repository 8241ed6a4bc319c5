# Wrong: glCopyImageSubData reads zeros from a face of a mutable cube, after another context has written
# another face.
# Right: the fifth face's texels, which no step changes. OpenGL 4.5, 5.3.3: after the wait and the new
# binding, the context sees the texture as it is.
fencepost 1
check step witnesses=sparse
image t0 r16i cube 15x15 storage=mutable bridge=gl-gl on=gl0
buffer b1 2048 bridge=gl-gl on=gl0
gl1 copy b1[0:162] -> t0[6:15,6:15] via=unpack
gl1 signal f0 via=fence
gl1 flush
gl0 wait f0 via=device
gl0 rebind t0
gl0 copy t0.layer4[0:2,0:15] -> t0[13:15,0:15] via=copy-image
end
