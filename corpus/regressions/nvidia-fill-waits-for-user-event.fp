# Wrong: clEnqueueFillImage on a 3D image does not return until a user event in its wait list is
# complete.
# Right: It enqueues the command and returns, as on other shapes. clEnqueueFillImage has no blocking
# form, though the specification does not say in words that it must not wait.
fencepost 1
image t0 rgba8ui 3d 16x8x3 on=cl0
cl0 fill t0.layer1[2:6,1:3] via=clear churn=late-event
end
