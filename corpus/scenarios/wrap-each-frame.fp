# An image library that keeps nothing between frames. It wraps GL's texture anew for each one,
# acquires it, copies it to a buffer of its own, releases it and finishes.
fencepost 1
check end
image  frame rgba8 2d 128x96 bridge=cl-gl on=gl0,cl0
buffer matrix 49152 setup=unwritten on=cl0

repeat 20
  gl0  fill    frame
  gl0  finish
  cl0  acquire frame churn=share
  cl0  copy    frame -> matrix via=pack
  cl0  release frame
  cl0  finish
  cl0  check   matrix via=read
done
end
