# The consumer reads a frame, and the producer writes it again once it has been returned.
fencepost 1
check end
profile es
stream s argb 32x32 fifo=2 from=cu0 to=gl0
frame a s
frame b s
image t rgba8 2d 32x32

cu0 fill a
cu0 release a
gl0 acquire a
gl0 stall 5ms
gl0 launch add a -> t via=external
gl0 release a
cu0 fill b
cu0 release b
gl0 acquire b
gl0 release b
cu0 acquire a
cu0 fill a
end
