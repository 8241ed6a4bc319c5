# Wrong: write_imagef writes nothing to an image of one half-float channel.
# Right: t1 gets the bits of t0, plus 1. write_imagef takes any CL_HALF_FLOAT image, and the device lists
# this format as writable (OpenCL 1.2, 5.3.2 and 6.12.14.4).
fencepost 1
image t0 r16f 2d 1x1 on=cl0
image t1 r16f 2d 1x1 on=cl0
cl0 fill t0 value=003c
cl0 fill t1 value=00
cl0 launch add t0 -> t1 k=1
end
