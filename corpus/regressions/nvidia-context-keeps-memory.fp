# Wrong: a destroyed context leaves 25 KB of heap behind.
# Right: The process holds no more after a run than before it. eglDestroyContext deletes all of the
# resources of a context that is not current.
fencepost 1
leaks measured
buffer b0 64
gl0 fill b0 churn=context
end
