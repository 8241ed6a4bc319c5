# Wrong: a map, a rectangle and commands on an image accept a width of 0, or divide by it.
# Right: CL_INVALID_VALUE, which clEnqueueMapBuffer gives if the size is 0.
fencepost 1
buffer b0 64 on=cl0
cl0 fill b0 via=map breach=size
end
