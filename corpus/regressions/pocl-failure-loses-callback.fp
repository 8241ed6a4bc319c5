# Wrong: a CL_COMPLETE callback never runs if its user event is given an error.
# Right: it runs once, with the error. OpenCL 3.0, clSetEventCallback: such a callback is also called
# when the command ends abnormally.
fencepost 1
buffer b0 64 on=cl0
cl0 fill b0 churn=failed-event-callback
end
