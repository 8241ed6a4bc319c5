# Wrong: clCreateSubBuffer accepts an origin of 1.
# Right: CL_MISALIGNED_SUB_BUFFER_OFFSET, which it gives if the origin is no multiple of any
# device's CL_DEVICE_MEM_BASE_ADDR_ALIGN.
fencepost 1
buffer b0 4 on=cl0
view w0 sub-buffer b0
cl0 fill w0 breach=view-start churn=view
end
