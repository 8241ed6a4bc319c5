# Wrong: the framebuffer objects of a destroyed context stay, for as long as its share group does.
# Right: The heap is no larger after each run. Framebuffer objects are not shared (OpenGL 4.6,
# chapter 5), and eglDestroyContext destroys all of the context's resources (EGL 1.5, 3.7.2).
fencepost 1
leaks measured
buffer b0 64
gl0 fill b0 churn=context
end
