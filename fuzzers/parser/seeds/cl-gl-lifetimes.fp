# New storage under OpenCL's objects, and invalid calls for making those.
fencepost 1
buffer b 256 bridge=cl-gl
image  t rgba8ui 2d 8x8 storage=mutable bridge=cl-gl

repeat 2
  gl0 fill    b via=respecify
  gl0 fill    t via=recreate
  gl0 finish
  cl0 acquire b
  cl0 acquire t
  cl0 launch  add b
  cl0 check   t
  cl0 release b
  cl0 release t
  cl0 finish
  gl0 fill    b via=recreate
  gl0 fill    t via=respecify
  gl0 finish
  cl0 acquire b churn=share breach=share-name
  cl0 acquire t churn=share breach=share-name
  cl0 check   b
  cl0 fill    t[0:4,0:4]
  cl0 release b
  cl0 release t
  cl0 finish
done
end
