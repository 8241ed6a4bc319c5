# A renderer's preview. CUDA writes a pixel buffer, its GL context unpacks that into a texture, and
# the window's context draws the texture. Fences order the two contexts in both directions.
fencepost 1
check end
buffer samples 65536 on=cu0
buffer pixels  65536 bridge=cuda-gl setup=unwritten,write-discard on=gl0,cu0
image  preview rgba8 2d 128x128 bridge=gl-gl setup=unwritten on=gl0
image  window  rgba8 2d 256x256 setup=unwritten on=gl1

gl1  signal  drawn
gl1  flush
repeat 20
  cu0  launch  add samples k=3
  cu0  acquire pixels
  cu0  launch  xor samples -> pixels k=1
  cu0  release pixels
  gl0  wait    drawn
  gl0  copy    pixels -> preview via=unpack
  gl0  signal  uploaded
  gl0  flush
  gl1  wait    uploaded
  gl1  rebind  preview
  gl1  launch  add preview -> window via=sample
  gl1  signal  drawn
  gl1  flush
  gl1  check   window
done
end
