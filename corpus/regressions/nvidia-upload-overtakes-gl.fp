# Wrong: glBufferSubData takes effect before earlier GL commands on the same bytes.
# Right: Byte 0 is 03. GL commands take effect in the order in which they are issued (OpenGL 4.6, 2.1).
fencepost 1
check end
buffer b0 2048
gl0 fill b0[0:3] value=02 type=u8 via=clear
gl0 fill b0[0:1] value=03 via=upload
end
