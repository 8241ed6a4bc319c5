# Wrong: on an out-of-order queue, a barrier with a wait list lifts the barrier before it.
# Right: the check sees the fill. A barrier holds back every later command, whatever other barriers
# come between (clEnqueueBarrierWithWaitList).
fencepost 1
check end
timeline cl0 order=any
buffer b0 64
cl0 signal e
cl0 stall 20ms
cl0 fill b0
cl0 barrier
cl0 wait e via=device
cl0 check b0
end
