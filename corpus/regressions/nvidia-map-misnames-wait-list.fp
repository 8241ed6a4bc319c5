# Wrong: a map gives CL_INVALID_VALUE for a bad wait list.
# Right: CL_INVALID_EVENT_WAIT_LIST, which clEnqueueMapBuffer gives for a count with no list, or a
# list with no count.
fencepost 1
buffer b0 64 on=cl0
cl0 fill b0 via=map breach=wait-list
end
