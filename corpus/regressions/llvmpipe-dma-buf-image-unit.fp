# Wrong: an image unit ignores a texture over a dma-buf, and keeps the one it had before.
# Right: the texel is changed. A texture over an EGLImage can be bound to an image unit as any
# immutable texture can (EXT_EGL_image_storage).
fencepost 1
image t0 rgba8 2d 1x1 bridge=dma-buf
gl0 launch add t0 via=compute
end
