# Wrong: a rectangle may pass the end of a buffer that is shared with GL.
# Right: CL_INVALID_VALUE, which clEnqueueWriteBufferRect gives if the region is out of bounds.
fencepost 1
buffer b0 257 bridge=cl-gl
cl0 acquire b0
cl0 fill b0[36:41,28@8] via=rect breach=target-x
cl0 release b0
end
