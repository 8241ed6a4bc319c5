# OpenCL's flags for the host, and new storage under an EGLImage sibling.
fencepost 1
timeline gl1 group=1
buffer a 64 on=cl0 flag=alloc-host
buffer r 64 on=cl0 flag=host-read-only
buffer w 64 on=cl0 flag=host-write-only
buffer n 64 on=cl0 flag=host-no-access
image  t rgba8 2d 4x4 storage=mutable bridge=gl-gl share=egl-image on=gl0

cl0 fill   w[0:32]
cl0 copy   w -> n
cl0 launch add n -> r
cl0 check  r via=read
cl0 fill   a via=map
gl0 fill   t via=respecify
gl0 finish
gl1 check  t
gl1 finish
gl0 fill   t via=recreate
gl0 finish
gl1 fill   t[0:2,0:2]
end
