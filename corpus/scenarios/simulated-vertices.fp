# A simulation's viewer. Kernels write a vertex buffer and an instance buffer, GL draws from both,
# and the picture returns to CUDA through a pixel buffer.
fencepost 1
check end
buffer state     8192 on=cu0
buffer vertices  8192 bridge=cuda-gl setup=unwritten,write-discard on=gl0,cu0
buffer instances 8192 bridge=cuda-gl setup=unwritten,write-discard on=gl0,cu0
image  picture   rgba8 2d 64x64 setup=unwritten on=gl0
buffer pixels    16384 bridge=cuda-gl setup=unwritten on=gl0,cu0

repeat 20
  cu0  launch  add state k=5
  cu0  acquire vertices with=next
  cu0  acquire instances
  cu0  launch  add state -> vertices k=1
  cu0  launch  xor state -> instances k=255
  cu0  release vertices with=next
  cu0  release instances
  gl0  launch  add vertices -> picture[0:64,0:32] via=vertices
  gl0  launch  add instances -> picture[0:64,32:64] via=instances
  gl0  copy    picture -> pixels via=pack
  cu0  acquire pixels
  cu0  check   pixels
  cu0  release pixels
done
end
