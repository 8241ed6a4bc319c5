# Wrong: a read of an sRGB texture overtakes a glBlitFramebuffer into it, if a blit from it is still
# running.
# Right: b0 has rows 5 and 6 of t1. OpenGL 4.5, 2.1: commands take effect in the order of their issue.
fencepost 1
check end
buffer b0 16
image t0 srgb8_alpha8 2d 1x4
image t1 srgb8_alpha8 2d 2x7
gl0 copy t1[0:1,0:4] -> t0 via=blit
gl0 copy t1[0:2,5:7] -> t1[0:2,0:2] via=blit
gl0 copy t1[0:2,0:2] -> b0[0:8,2@8] via=get-image
end
