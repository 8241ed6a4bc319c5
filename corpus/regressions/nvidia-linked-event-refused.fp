# Wrong: clWaitForEvents refuses an event that was made from a GL fence.
# Right: CL_SUCCESS. An event made from a fence may go to any call that enqueues no command
# (CLGL-5).
fencepost 1
buffer b0 64 bridge=cl-gl
gl0 signal f0
gl0 flush
cl0 wait f0 via=host
end
