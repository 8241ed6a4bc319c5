# Wrong: a buffer or texture in imported memory is put at offset 0, whatever offset it is given.
# Right: the host sees GL's initial bytes at offset 8192 of Vulkan's memory. The offset of
# glBufferStorageMemEXT says where in the memory object the store starts (EXT_external_objects,
# 6.2).
fencepost 1
buffer b0 16 bridge=opaque-fd share=mapped offset=8192
host check b0
end
