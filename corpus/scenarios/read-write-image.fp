# A kernel reads each RGBA32UI texel, adds 3, issues the image fence, and writes the texel back, all
# through one read_write image. read-write-image-gl.fp does the same to a GL texture.
fencepost 1
check end
image picture rgba32ui 2d 256x256 on=cl0

cl0  fill    picture
cl0  launch  add picture k=3 via=read-write
cl0  check   picture
end
