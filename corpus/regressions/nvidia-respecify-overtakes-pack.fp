# Wrong: b0 has the packed texels, although its glBufferData came after the glReadPixels.
# Right: b0 has the data of its glBufferData. OpenGL 4.5, 2.1: commands take effect in order; and
# 6.2: earlier ones had the old storage (LIFE-4).
fencepost 1
check end
buffer b0 16
image t0 rg8 2d 8x8
gl0 stall 20ms
gl0 copy t0[0:4,0:2] -> b0 via=pack
gl0 fill b0 via=respecify
end
