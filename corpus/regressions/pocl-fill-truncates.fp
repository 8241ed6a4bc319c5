# Wrong: clEnqueueFillImage rounds a normalized channel towards zero.
# Right: each byte is 0x11, the nearest to 16.75. The colour is converted as for write_imagef, whose error
# is at most 0.6 (OpenCL 1.2, 5.3.4 and 8.3.1.1).
fencepost 1
image t0 rgba8 2d 1x1 on=cl0
cl0 fill t0 value=10 excess=0.75 via=clear
end
