# Wrong: a texture is read before a copy into it from another format, if such a copy from it is still running.
# Right: the check sees the texels of t2. The commands of one context take effect in the order in
# which they are issued (OpenGL 4.5, 2.1).
fencepost 1
check end
image t0 rg8i 2d 64x4
image t1 rg8ui 2d 64x4
image t2 rg8ui 2d 64x4
repeat 50
  gl0 fill t0
  gl0 copy t0 -> t1 via=copy-image
  gl0 copy t2 -> t0 via=copy-image
  gl0 check t0 via=read-pixels
done
end
