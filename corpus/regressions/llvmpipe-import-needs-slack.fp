# Wrong: glBufferStorageMemEXT gives GL_OUT_OF_MEMORY for a buffer that ends where its memory does.
# Right: the buffer is made. Only an offset and size that add up to more than the memory object are
# an error (EXT_external_objects, 6.2), and the memory is there already.
fencepost 1
buffer b0 65536 bridge=opaque-fd fit=exact
gl0 check b0[0:16]
end
