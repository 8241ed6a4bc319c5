# Wrong: a glBufferSubData is lost, well beyond the range of a glCopyBufferSubData that preceded it.
# Right: Bytes 273 to 1695 have the upload's values. GL commands take effect in the order in which
# they are issued (OpenGL 4.6, 2.1).
fencepost 1
check end
buffer b0 1696
buffer b1 16
image t0 rg16i 2d 28x4
gl0 copy t0[26:28,0:4] -> b0[1664:1696] via=get-image
gl0 finish
gl0 copy b1[1:5] -> b0[1435:1439] via=copy-buffer
gl0 fill b0[273:1696] via=upload
end
