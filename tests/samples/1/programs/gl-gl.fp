fencepost 1
check step
timeline gl1 group=1
timeline gl0 group=0
image  t r16 2d 5x3 bridge=gl-gl share=egl-image on=gl0
image  u r16 2d 5x3 on=gl1

gl0  launch  add t k=1 via=compute
gl0  barrier all
gl0  signal  f via=egl-fence
gl0  flush
gl1  wait    f via=device
gl1  rebind  t
gl1  copy    t -> u via=copy-image
gl1  fill    u[1:2,0:3] value=8000 via=clear
end
