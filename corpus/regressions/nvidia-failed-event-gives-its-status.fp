# Wrong: a blocking read behind a user event that has failed returns that event's status.
# Right: It returns CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, which clEnqueueReadBuffer gives
# when it blocks and any event in its wait list has a negative status.
fencepost 1
buffer b0 64 on=cl0
cl0 fill b0 churn=early-failure
end
