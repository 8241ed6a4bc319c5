# The consumer reads a frame, and the producer writes it again once it has been returned.
fencepost 1
check end
stream s argb 32x32 fifo=2 from=cu0 to=cu1
frame a s
frame b s

cu0 fill a
cu0 release a
cu1 acquire a
cu1 stall 5ms
cu1 check a
cu1 release a
cu0 fill b
cu0 release b
cu1 acquire b
cu1 release b
cu0 acquire a
cu0 fill a
end
