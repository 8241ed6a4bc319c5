# Wrong: glBufferSubData takes effect before OpenCL work that preceded the release.
# Right: Byte 0 is 03. GL commands after a wait for a release come after the OpenCL work before it
# (CLGL-7). The ballast keeps the queue busy: behind a stall, the bug seldom shows.
fencepost 1
check end
buffer b0 2048 bridge=cl-gl
buffer ballast 1048576 on=cl0
cl0 acquire b0
repeat 500
  cl0 launch add ballast type=u8
done
cl0 fill b0 value=02 type=u8 via=clear
cl0 release b0
cl0 signal e via=last-command
cl0 flush
gl0 wait e via=device
gl0 fill b0[0:1] value=03 via=upload
end
