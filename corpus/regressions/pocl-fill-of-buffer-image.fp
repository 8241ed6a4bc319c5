# Wrong: clEnqueueFillImage crashes on an image over a buffer.
# Right: b0 holds the colour four times. clEnqueueFillImage gives the origin and region for a 1D
# image buffer.
fencepost 1
buffer b0 16 on=cl0
view w0 buffer-image b0 rgba8ui
cl0 fill w0 value=01020304 via=clear
end
