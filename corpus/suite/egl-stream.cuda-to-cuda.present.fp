# CUDA writes, and another CUDA timeline reads: the stream orders them.
fencepost 1
check end
stream s argb 32x32 fifo=2 from=cu0 to=cu1
frame a s
frame b s

cu0 stall 5ms
cu0 fill a
cu0 release a
cu1 acquire a
cu1 check a
cu1 release a
end
