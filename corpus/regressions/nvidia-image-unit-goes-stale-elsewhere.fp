# Wrong: an image unit loses its texture when that is first attached, as seen at another step.
# Right: Each dispatch loads what the steps before it wrote. Attaching a texture to a framebuffer
# changes neither its contents nor its other bindings (GL 9.2.8).
fencepost 1
check step witnesses=sparse
profile es
timeline gl0 group=0
timeline gl1 group=1
image  t0 rgba8 2d 41x4 on=gl1
image  t1 rgba8 2d 64x3 on=gl0
image  t2 rgba8 2d 7x7 on=gl1
repeat 7
  gl1  copy    t2[0:7,0:4] -> t0[28:35,0:4] via=copy-tex
  gl1  fill    t2 seed=917705 via=clear-attachment
  gl1  copy    t2[3:7,3:7] -> t0[0:4,0:4] via=copy-tex
  gl1  copy    t0[0:7,0:3] -> t2[0:7,4:7] via=copy-image
  gl1  barrier shader-image
  gl1  launch  xor t0[0:2,0:3] -> t2[4:6,4:7] k=2677309971 via=compute
  gl1  barrier all
  gl1  copy    t0[40:41,0:4] -> t2[6:7,0:4] via=copy-tex
  gl1  copy    t0[0:4,0:4] -> t2[1:5,3:7] via=copy-tex
  gl1  copy    t0[3:10,1:4] -> t2[0:7,2:5] via=blit
done
gl1  fill    t0[0:17,0:3] seed=168939 via=clear-attachment
gl1  barrier shader-image
gl1  launch  xor t2[0:7,2:4] -> t0[30:37,2:4] k=235 via=compute
gl1  check   t2[0:6,3:7] via=read-pixels
gl1  barrier framebuffer
gl1  copy    t2[3:7,0:3] -> t0[1:5,1:4] via=blit
gl1  launch  xor t2[2:6,1:4] -> t0[35:39,0:3] k=2484529945 via=draw
end
