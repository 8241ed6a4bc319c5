# Wrong: a read of an sRGB texture overtakes a glCopyTexSubImage2D into it, if such a copy from it is
# still running.
# Right: t0 has the texels of t2. OpenGL 4.5, 2.1: commands take effect in the order of their issue.
fencepost 1
check end
image t0 srgb8_alpha8 2d 64x4
image t1 srgb8_alpha8 2d 64x4
image t2 srgb8_alpha8 2d 64x4
repeat 50
  gl0 fill t0
  gl0 copy t0 -> t1 via=copy-tex
  gl0 copy t2 -> t0 via=copy-tex
  gl0 check t0 via=read-pixels
done
end
