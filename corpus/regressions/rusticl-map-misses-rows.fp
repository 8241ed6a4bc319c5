# Wrong: a map for reading has only its first row, if a column of it has as many bytes as the
# image's rows.
# Right: Every row has the image's texels. clEnqueueMapImage with CL_MAP_READ gives the latest
# bits of all of the region.
fencepost 1
image t0 rgba8ui 2d 32x32 on=cl0
cl0 check t0[0:1,0:32] via=map
end
