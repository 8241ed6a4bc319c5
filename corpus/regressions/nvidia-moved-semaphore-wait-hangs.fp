# Wrong: CUDA never finishes, once GL's wait for a semaphore has been pending while its context
# left a thread without a flush.
# Right: All five rounds complete. With the release behaviour NONE, a context's pending commands stay
# pending (KHR_context_flush_control), and its next signal flushes them (GL_EXT_semaphore 4.2.4).
fencepost 1
check end
moves unflushed
buffer b0 64 bridge=opaque-fd on=gl0,cu0
repeat 5
gl0 signal s0 list=b0 via=semaphore
cu0 wait s0
cu0 stall 1ms
cu0 signal s1 via=semaphore
gl0 wait s1 list=b0 thread=1
done
end
