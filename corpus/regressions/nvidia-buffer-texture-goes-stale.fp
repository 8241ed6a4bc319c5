# Wrong: a store through a buffer texture is lost after its buffer has been mapped.
# Right: The buffer has the shader's result. By OpenGL 4.5, 8.9, a buffer texture's texels are the
# buffer's data store, which a map does not replace.
fencepost 1
check step witnesses=sparse
buffer b0 8 on=gl0
view w0 buffer-texture b0[0:4] rgba8
gl0 launch xor w0 k=109 via=compute
gl0 barrier all
gl0 fill b0 via=map
gl0 barrier shader-image
gl0 launch xor w0 k=203 via=compute
end
