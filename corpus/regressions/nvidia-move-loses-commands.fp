# Wrong: pending commands are lost when a context that does not flush on release leaves a thread.
# Right: b1 gets the bytes of b0. With the release behaviour NONE, a context's pending commands stay
# pending (KHR_context_flush_control).
fencepost 1
check end
moves unflushed
buffer b0 2048
buffer b1 2048
gl0 copy b0 -> b1 via=copy-buffer thread=1
end
