# Wrong: clEnqueueNDRangeKernel crashes on a count with no wait list, and accepts a list with no
# count.
# Right: CL_INVALID_EVENT_WAIT_LIST, which it gives if only one of the two is zero.
fencepost 1
buffer b0 16 on=cl0
cl0 launch add b0 breach=wait-list
end
