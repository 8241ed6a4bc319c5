# Wrong: a lifted barrier lets an unmap run before its map, which then crashes.
# Right: the map completes first, as it does without the wait. A barrier holds back every later
# command, whatever other barriers come between (clEnqueueBarrierWithWaitList).
fencepost 1
check end
timeline cl0 order=any
buffer b0 1025 bridge=cl-host
cl0 signal e
cl0 acquire b0
cl0 barrier
cl0 stall 20ms
cl0 release b0
cl0 barrier
cl0 wait e via=device
cl0 acquire b0
end
