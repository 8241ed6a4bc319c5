# Wrong: a rectangle may pass the end of any buffer, if its command has to wait for a user event.
# Right: CL_INVALID_VALUE, which clEnqueueReadBufferRect gives if the region is out of bounds.
fencepost 1
check end
buffer b0 64 on=cl0
cl0 check b0[6:7,28@2] via=rect breach=source-x churn=late-event
end
