# Wrong: clEnqueueFillImage writes infinity to a half channel for a colour of 65512.
# Right: the greatest half, 65504 (0x7bff). The colour is converted as for write_imagef, which rounds to
# nearest even or towards zero; the first overflows from 65520, and the second never (OpenCL 1.2, 5.3.4 and 8.3.2).
fencepost 1
image t0 r16f 2d 1x1 on=cl0
cl0 fill t0 value=ff7b excess=0.25 via=clear
end
