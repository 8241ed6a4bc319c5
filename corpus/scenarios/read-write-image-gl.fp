# A kernel reads each RGBA32UI texel of a GL texture, adds 3, issues the image fence, and writes the
# texel back, all through one read_write image. read-write-image.fp needs no sharing.
fencepost 1
check end
image picture rgba32ui 2d 256x256 bridge=cl-gl

gl0  fill    picture
gl0  finish
cl0  acquire picture
cl0  launch  add picture k=3 via=read-write
cl0  release picture
cl0  finish
gl0  check   picture
end
