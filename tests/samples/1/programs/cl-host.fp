fencepost 1
driver some driver 1.0
check end
salt 0x0000000000001234
timeline gl0 group=0
timeline cl0 context=0
timeline cl1 context=0
buffer b 64 bridge=cl-host on=gl0,cl0

repeat 2
  host fill    b value=00ff via=pointer
  cl0  acquire b
  cl0  launch  xor b[0:32] -> b[32:64] k=5 type=u16 via=kernel
  cl0  signal  e via=last-command
  cl0  flush
  cl1  wait    e via=list
  cl1  release b
  cl1  finish
  gl0  check   b[8:40] via=copy-buffer
  gl0  finish
done
end
