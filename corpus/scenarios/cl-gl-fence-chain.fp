# Three GL contexts of one share group take turns, each with an OpenCL context of its own. Each maps
# the last one's result into its input, and OpenCL adds 1 to every uint4 of that.
# The acquire waits for an event made from a GL fence; cl-gl-fence-chain-finish.fp calls glFinish.
fencepost 1
check end
timeline cl1 context=1
timeline cl2 context=2
buffer in0  65536 bridge=cl-gl on=gl0,cl0
buffer out0 65536 bridge=cl-gl on=gl0,cl0
buffer in1  65536 bridge=cl-gl on=gl1,cl1
buffer out1 65536 bridge=cl-gl on=gl1,cl1
buffer in2  65536 bridge=cl-gl on=gl2,cl2
buffer out2 65536 bridge=cl-gl on=gl2,cl2

repeat 20
  gl0  copy    out2 -> in0 via=map
  gl0  signal  mapped0
  gl0  flush
  cl0  wait    mapped0 via=list
  cl0  acquire in0
  cl0  acquire out0
  cl0  launch  add in0 -> out0 k=1 type=u32x4
  cl0  release in0
  cl0  release out0
  cl0  finish

  gl1  copy    out0 -> in1 via=map
  gl1  signal  mapped1
  gl1  flush
  cl1  wait    mapped1 via=list
  cl1  acquire in1
  cl1  acquire out1
  cl1  launch  add in1 -> out1 k=1 type=u32x4
  cl1  release in1
  cl1  release out1
  cl1  finish

  gl2  copy    out1 -> in2 via=map
  gl2  signal  mapped2
  gl2  flush
  cl2  wait    mapped2 via=list
  cl2  acquire in2
  cl2  acquire out2
  cl2  launch  add in2 -> out2 k=1 type=u32x4
  cl2  release in2
  cl2  release out2
  cl2  finish
  gl0  check   out2 via=map
done
end
