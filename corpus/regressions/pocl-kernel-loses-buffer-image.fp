# Wrong: a kernel on images over buffers reads garbage or crashes, in about one run of 40, if those
# images are released while it is queued.
# Right: b1 is b0 plus 1, and then b0 with its lowest bits flipped. OpenCL 3.0, clReleaseMemObject:
# an object is deleted only once the commands that use it have finished.
fencepost 1
buffer b0 16 bridge=cl-host
buffer b1 16 bridge=cl-host
view w0 buffer-image b0 rgba32i
view w1 buffer-image b1 rgba32i
cl0 acquire b0
cl0 acquire b1
cl0 launch add w0 -> w1
cl0 launch xor w0 -> w1 churn=view
end
