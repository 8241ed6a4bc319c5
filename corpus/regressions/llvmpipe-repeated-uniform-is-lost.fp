# Wrong: the last dispatch adds 1. Mesa ignores a glUniform that repeats the value which another
# context has set, and this context goes on with the constants that it uploaded before.
# Right: It adds 2. The context has waited for the other, made the program current again and set
# the uniform itself (OpenGL 4.6, 5.3.3 and 7.6.1).
fencepost 1
check end
buffer b0 4
gl0 launch add b0 k=1
gl0 barrier all
gl0 launch add b0 k=2 churn=context
gl0 barrier all
gl0 launch add b0 k=2
end
