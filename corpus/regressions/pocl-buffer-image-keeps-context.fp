# Wrong: an image over a buffer keeps a reference to its context after it is released.
# Right: The context's CL_CONTEXT_REFERENCE_COUNT is the same after each run. clReleaseMemObject
# deletes an object whose count has fallen to 0, and with it the hold that it has on its context.
fencepost 1
leaks measured
buffer b0 16 on=cl0
view w0 buffer-image b0 rgba8ui
end
